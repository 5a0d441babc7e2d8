package dev.dovetail.exec.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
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
  private static final VarHandle BIG_ENDIAN_LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  final byte[] bytes;
  final int[] offsets;
  final int size;
  final boolean dictionary;
  private volatile long @Nullable [] hashes;
  int maxByteLength = -1;

  /** Open addressing by hash, at most half full. A slot holds an entry plus one. */
  private volatile int @Nullable [] slots;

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

  /** Copies texts that start anywhere in an array to where some offsets say. */
  public static TextEntries copyOf(byte[] from, int[] starts, int[] offsets) {
    int size = offsets.length - 1;
    byte[] bytes = new byte[offsets[size]];
    for (int i = 0; i < size; i++) {
      System.arraycopy(from, starts[i], bytes, offsets[i], offsets[i + 1] - offsets[i]);
    }
    return of(bytes, offsets, size);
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

  /** Returns the length of the longest entry. Threads may each work it out, and then agree. */
  public int maxByteLength() {
    int longest = maxByteLength;
    if (longest < 0) {
      longest = 0;
      for (int entry = 0; entry < size; entry++) {
        longest = Math.max(longest, byteLength(entry));
      }
      maxByteLength = longest;
    }
    return longest;
  }

  /** Returns whether an entry holds the same string as an entry of {@code other}. */
  public boolean equal(int entry, TextEntries other, int otherEntry) {
    if (this == other && (dictionary || entry == otherEntry)) {
      return entry == otherEntry;
    } else if (dictionary && other.dictionary && hashes()[entry] != other.hashes()[otherEntry]) {
      return false;
    }
    return sameBytes(entry, other, otherEntry);
  }

  /** Orders two entries by code point, which is the order of their bytes. */
  public int compare(int entry, TextEntries other, int otherEntry) {
    if (this == other && entry == otherEntry) {
      return 0;
    }
    int order = Long.compareUnsigned(word(entry, 0), other.word(otherEntry, 0));
    return order != 0
        ? order
        : Arrays.compareUnsigned(
            bytes,
            offsets[entry],
            offsets[entry + 1],
            other.bytes,
            other.offsets[otherEntry],
            other.offsets[otherEntry + 1]);
  }

  /** Returns the code that a dictionary has for an entry of {@code other}, or -1. */
  public int find(TextEntries other, int otherEntry) {
    int[] table = slots();
    long[] own = hashes();
    long hash = other.hash(otherEntry);
    for (int slot = (int) hash & (table.length - 1); ; slot = (slot + 1) & (table.length - 1)) {
      int entry = table[slot] - 1;
      if (entry < 0 || (own[entry] == hash && sameBytes(entry, other, otherEntry))) {
        return entry;
      }
    }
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

  private int[] slots() {
    int[] table = slots;
    if (table == null) {
      long[] all = hashes();
      table = new int[4 * Integer.highestOneBit(size | 1)];
      for (int entry = 0; entry < size; entry++) {
        int slot = (int) all[entry] & (table.length - 1);
        while (table[slot] != 0) {
          slot = (slot + 1) & (table.length - 1);
        }
        table[slot] = entry + 1;
      }
      slots = table;
    }
    return table;
  }

  private boolean sameBytes(int entry, TextEntries other, int otherEntry) {
    return Arrays.equals(
        bytes,
        offsets[entry],
        offsets[entry + 1],
        other.bytes,
        other.offsets[otherEntry],
        other.offsets[otherEntry + 1]);
  }

  /**
   * Returns eight bytes of an entry, after {@code skip}, filled up with zeros and highest first.
   */
  public long word(int entry, int skip) {
    int from = offsets[entry] + skip;
    int length = Math.min(Long.BYTES, byteLength(entry) - skip);
    if (length > 0 && from + Long.BYTES <= bytes.length) {
      return (long) BIG_ENDIAN_LONGS.get(bytes, from) & (-1L << (Long.SIZE - Byte.SIZE * length));
    }
    long word = 0;
    for (int i = 0; i < length; i++) {
      word |= (bytes[from + i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i + 1));
    }
    return word;
  }
}
