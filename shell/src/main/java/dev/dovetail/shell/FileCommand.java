package dev.dovetail.shell;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jline.builtins.Completers;
import sqlline.AbstractCommandHandler;
import sqlline.Commands;
import sqlline.DispatchCallback;
import sqlline.SqlLine;

/** A shell command whose argument is the name of a file. */
final class FileCommand extends AbstractCommandHandler {
  /** The command's work. It returns whether it succeeded. */
  interface Action {
    boolean apply(Path file, DispatchCallback callback) throws IOException, SQLException;
  }

  private final Action action;

  FileCommand(SqlLine shell, String name, String help, Action action) {
    super(shell, new String[] {name}, help, List.of(new Completers.FileNameCompleter()));
    this.action = action;
  }

  @Override
  public void execute(String line, DispatchCallback callback) {
    String name =
        line.replaceFirst("^\\S+\\s*", "")
            .replaceFirst("\\s*;$", "")
            .replaceFirst("^([\"'])(.*)\\1$", "$2");
    boolean succeeded;
    try {
      succeeded =
          name.isEmpty()
              ? sqlLine.error("Usage: !" + getName() + " FILE")
              : action.apply(Path.of(Commands.expand(name)), callback);
    } catch (IOException | SQLException e) {
      succeeded = sqlLine.error(e);
    }
    if (succeeded) {
      callback.setToSuccess();
    } else {
      callback.setToFailure();
    }
  }
}
