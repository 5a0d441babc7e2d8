package dev.dovetail.shell;

import java.util.EnumSet;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.impl.LineReaderImpl;
import org.jline.terminal.Terminal;
import sqlline.SqlLineParser;

/** Changes what SqlLine's editor does on a terminal. */
final class LineEditing {
  private LineEditing() {}

  static void repair(LineReaderImpl editor) {
    // SqlLine would take a backslash for an escape.
    ((SqlLineParser) editor.getParser()).setEscapeChars(new char[0]);
    // It would cancel the query on every signal, such as a resized window's.
    for (Terminal.Signal signal : EnumSet.complementOf(EnumSet.of(Terminal.Signal.INT))) {
      editor.getTerminal().handle(signal, Terminal.SignalHandler.SIG_DFL);
    }
    // After completing a table's name, it would erase the last letter in place of a dot.
    Completer completer = editor.getCompleter();
    editor.setCompleter(
        (from, line, found) -> {
          completer.complete(from, line, found);
          found.replaceAll(LineEditing::withoutSuffix);
        });
  }

  private static Candidate withoutSuffix(Candidate word) {
    return new Candidate(
        word.value(), word.displ(), word.group(), word.descr(), null, word.key(), word.complete());
  }
}
