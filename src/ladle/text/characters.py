"""Ranges of characters, for the scripts that are written without spaces."""

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
KANA = "\u3041-\u3096\u30a1-\u30fa"
UNSPACED = f"{HAN}{KANA}\u0e00-\u0e7f"
