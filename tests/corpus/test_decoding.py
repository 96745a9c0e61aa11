import pytest

from spacy_lexsub.corpus.decoding import AS_WINDOWS_1252, decode

TEXT = "a café\r\n“big” 🐕\n"


@pytest.mark.parametrize(
    "name", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]
)
def test_each_utf_is_recognised(name):
    """This also pins json.detect_encoding, which Python's manual leaves out."""
    assert decode(TEXT.encode(name)) == TEXT


@pytest.mark.parametrize("text", ["café", "naïve résumé", "“good”", "it’s a café\n"])
def test_windows_1252_is_never_taken_for_utf_16(text):
    with pytest.raises(ValueError, match="not UTF-8"):
        decode(text.encode("cp1252"))
    assert decode(text.encode("cp1252"), "windows-1252") == text


def test_a_given_encoding_yields_only_to_a_byte_order_mark():
    assert decode("“big”".encode("utf-16-le"), "utf-16-le") == "“big”"
    assert decode(TEXT.encode("utf-16"), "windows-1252") == TEXT
    with pytest.raises(ValueError, match="'klingon' is no encoding"):
        decode(b"big", "klingon")


def test_stray_bytes_among_utf_8():
    assert decode("é ".encode() + b"\x93caf\xe9\x94", errors=AS_WINDOWS_1252) == "é “café”"
