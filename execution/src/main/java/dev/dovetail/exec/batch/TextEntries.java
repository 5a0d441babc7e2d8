package dev.dovetail.exec.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * UTF-8 strings laid end to end: entry {@code e} is {@code bytes[offsets[e]..offsets[e + 1])}.
 *
 * <p>A <em>dictionary</em> is a list of entries without duplicates that many vectors share. Two of
 * its codes are equal exactly if their strings are, and work done for each of its entries is worth
 * remembering under its identity.
 */
public final class TextEntries {
  /** One empty string, for vectors that hold only NULLs. */
  static final TextEntries BLANK = new TextEntries(new byte[0], new int[2], 1, false);

  private static final Hasher64 HASHER = Hashing.wyhashFinal4();

  final byte[] bytes;
  final int[] offsets;
  final int size;
  final boolean dictionary;
  private volatile long @Nullable [] hashes;

  private TextEntries(byte[] bytes, int[] offsets, int size, boolean dictionary) {
    this.bytes = bytes;
    this.offsets = offsets;
    this.size = size;
    this.dictionary = dictionary;
  }

  /** Creates entries that may hold duplicates. */
  public static TextEntries of(byte[] bytes, int[] offsets, int size) {
    return new TextEntries(bytes, offsets, size, false);
  }

  /** Creates a dictionary; the caller vouches that no string occurs twice. */
  public static TextEntries dictionary(byte[] bytes, int[] offsets, int size) {
    return new TextEntries(bytes, offsets, size, true);
  }

  public byte[] bytes() {
    return bytes;
  }

  public int[] offsets() {
    return offsets;
  }

  public int size() {
    return size;
  }

  public boolean isDictionary() {
    return dictionary;
  }

  public String string(int entry) {
    return new String(bytes, offsets[entry], byteLength(entry), UTF_8);
  }

  public int byteLength(int entry) {
    return offsets[entry + 1] - offsets[entry];
  }

  /** Returns whether an entry holds the same string as an entry of {@code other}. */
  public boolean equal(int entry, TextEntries other, int otherEntry) {
    if (this == other && (dictionary || entry == otherEntry)) {
      return entry == otherEntry;
    }
    return Arrays.equals(
        bytes,
        offsets[entry],
        offsets[entry + 1],
        other.bytes,
        other.offsets[otherEntry],
        other.offsets[otherEntry + 1]);
  }

  /** Orders two entries by code point, which is the order of their bytes. */
  public int compare(int entry, TextEntries other, int otherEntry) {
    if (this == other && entry == otherEntry) {
      return 0;
    }
    return Arrays.compareUnsigned(
        bytes,
        offsets[entry],
        offsets[entry + 1],
        other.bytes,
        other.offsets[otherEntry],
        other.offsets[otherEntry + 1]);
  }

  /** Returns the hash of an entry, as {@link Keys} gives it. */
  public long hash(int entry) {
    return HASHER.hashBytesToLong(bytes, offsets[entry], byteLength(entry));
  }

  /** Returns the hash of every entry, computed on first use. */
  long[] hashes() {
    long[] all = hashes;
    if (all == null) {
      all = new long[size];
      Arrays.setAll(all, this::hash);
      hashes = all;
    }
    return all;
  }
}
