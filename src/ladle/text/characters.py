"""Ranges of characters, for the scripts whose words are not simply what stands between spaces."""

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
KANA = "\u3041-\u3096\u30a1-\u30fa"
HANGUL = "\uac00-\ud7a3"
UNSPACED = f"{HAN}{KANA}\u0e00-\u0e7f"
