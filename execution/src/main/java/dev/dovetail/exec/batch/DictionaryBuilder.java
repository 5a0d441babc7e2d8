package dev.dovetail.exec.batch;

import java.util.Arrays;

/** Gives each distinct string a code, in the order in which they are first seen. */
public final class DictionaryBuilder {
  private static final int FIRST_CAPACITY = 64;

  private byte[] bytes = new byte[0];
  private int[] offsets = new int[FIRST_CAPACITY + 1];
  private int[] hashes = new int[FIRST_CAPACITY];

  /** Open addressing, at most half full. A slot holds a code plus one. */
  private int[] slots = new int[2 * FIRST_CAPACITY];

  private int size;
  private TextEntries built = TextEntries.BLANK;

  /** Returns text as codes of a new dictionary. */
  public static TextVector encode(TextVector text) {
    DictionaryBuilder builder = new DictionaryBuilder();
    int[] codes = builder.codes(text);
    return new TextVector(builder.build(), codes, text.nulls, text.length);
  }

  public int size() {
    return size;
  }

  public int byteSize() {
    return offsets[size];
  }

  /** Returns a code for each position, adding the strings that are new. A NULL gets code 0. */
  public int[] codes(TextVector text) {
    TextEntries entries = text.entries;
    int[] codes = new int[text.length];
    // Where positions outnumber entries, each entry is looked up once. This holds a code plus one.
    int[] known = entries.size < text.length ? new int[entries.size] : null;
    for (int i = 0; i < codes.length; i++) {
      if (text.isNull(i)) {
        continue;
      }
      int entry = text.entry(i);
      if (known == null) {
        codes[i] = code(entries, entry);
      } else {
        if (known[entry] == 0) {
          known[entry] = code(entries, entry) + 1;
        }
        codes[i] = known[entry] - 1;
      }
    }
    return codes;
  }

  /** Returns the code of an entry's string, adding it if it is new. */
  public int code(TextEntries entries, int entry) {
    int hash = (int) entries.hash(entry);
    int from = entries.offsets[entry];
    int to = entries.offsets[entry + 1];
    int mask = slots.length - 1;
    int slot = hash & mask;
    for (; slots[slot] != 0; slot = (slot + 1) & mask) {
      int code = slots[slot] - 1;
      if (hashes[code] == hash
          && Arrays.equals(bytes, offsets[code], offsets[code + 1], entries.bytes, from, to)) {
        return code;
      }
    }
    int end = offsets[size];
    if (to - from > bytes.length - end) {
      bytes = Arrays.copyOf(bytes, VectorBuilder.grown(bytes.length, (long) end + to - from));
    }
    System.arraycopy(entries.bytes, from, bytes, end, to - from);
    hashes[size] = hash;
    offsets[++size] = end + to - from;
    slots[slot] = size;
    if (size == hashes.length) {
      grow();
    }
    return size - 1;
  }

  /**
   * Returns the strings so far: the same object as last time if none was added. Adding may go on,
   * and does not change it.
   */
  public TextEntries build() {
    if (size > 0 && (built == TextEntries.BLANK || built.size != size)) {
      built = TextEntries.dictionary(bytes, offsets, size);
    }
    return built;
  }

  private void grow() {
    hashes = Arrays.copyOf(hashes, 2 * size);
    offsets = Arrays.copyOf(offsets, 2 * size + 1);
    slots = new int[4 * size];
    int mask = slots.length - 1;
    for (int code = 0; code < size; code++) {
      int slot = hashes[code] & mask;
      while (slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      slots[slot] = code + 1;
    }
  }
}
