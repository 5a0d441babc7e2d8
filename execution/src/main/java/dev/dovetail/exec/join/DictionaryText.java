package dev.dovetail.exec.join;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;

/** The codes of the build side's dictionary. */
final class DictionaryText extends TextCodes {
  /**
   * In a translation, 0 is an entry that has not been looked up, and a code is this much higher.
   */
  private static final int CODE_OFFSET = 2;

  private final TextEntries dictionary;

  /** For each dictionary that probe rows came in. Threads that race write the same values. */
  private final LoadingCache<TextEntries, int[]> translations =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .weakKeys()
          .build(CacheLoader.from(entries -> new int[entries.size()]));

  DictionaryText(TextEntries dictionary) {
    this.dictionary = dictionary;
  }

  @Override
  void encode(TextVector text, int[] rows, int count, long[] codes) {
    TextEntries entries = text.entries();
    if (entries == dictionary) {
      for (int i = 0; i < count; i++) {
        codes[rows[i]] = text.entry(rows[i]);
      }
    } else if (entries.isDictionary()) {
      int[] translation = translations.getUnchecked(entries);
      for (int i = 0; i < count; i++) {
        int entry = text.entry(rows[i]);
        int known = translation[entry];
        if (known == 0) {
          known = dictionary.find(entries, entry) + CODE_OFFSET;
          translation[entry] = known;
        }
        codes[rows[i]] = (long) known - CODE_OFFSET;
      }
    } else {
      for (int i = 0; i < count; i++) {
        codes[rows[i]] = dictionary.find(entries, text.entry(rows[i]));
      }
    }
  }
}
