import numpy as np
import pytest

from spacy_lexsub.lexicon.base import FRAME_SIGNALS, Lexicon, Pairs
from tests.lexicon.slots import ENGLISH, frame_signals, in_place, offered, slot_of

# A sentence, the lemmas that do not fit it, and some that do.
CASES = [
    # Prepositions
    ("Smoking is [linked/VBN] to cancer.", "associate", "tie connect relate"),
    ("Smoking is [linked/JJ] to cancer.", "associated", "tied connected related"),
    ("They [linked/VBD] the fire to him.", "associate", "tie connect"),
    ("We [waited/VBD] for the bus.", "await expect", "look"),
    ("It [depends/VBZ] on the weather.", "require need", "rely hinge"),
    ("She [listened/VBD] to the radio.", "hear", ""),
    ("She is [interested/JJ] in art.", "curious keen", "involved"),
    ("He is [afraid/JJ] of dogs.", "anxious nervous", "scared frightened"),
    ("He was [accused/VBN] of theft.", "charge blame", "suspect"),
    ("It [prevents/VBZ] them from leaving.", "avoid", "stop keep"),
    ("There is no [reason/NN] for it.", "intellect", "cause motive"),
    ("They [arrived/VBD] at noon.", "reach", "come"),
    # Clauses and objects
    ("It [helps/VBZ] children solve puzzles.", "assist aid enable", "let"),
    ("They [let/VBD] him go.", "allow permit", ""),
    ("It [helps/VBZ] children.", "", "assist aid"),
    ("I [want/VB] to go.", "enjoy require", "wish need"),
    ("I [enjoy/VB] swimming.", "want wish", "like love"),
    ("He is [able/JJ] to swim.", "capable", "ready"),
    ("She [told/VBD] him.", "say explain state", "inform"),
    ("She [told/VBD] him to leave.", "say inform", "ask order"),
    ("She [said/VBD] that it works.", "talk speak", "state claim"),
    ("She [gave/VBD] him a book.", "donate", "hand offer"),
    ("They [reached/VBD] the town.", "arrive come", "enter"),
    ("They [discussed/VBD] the plan.", "talk", "debate talk_about"),
    ("The price was [raised/VBN].", "rise", "increase"),
    ("They [left/VBD] this morning.", "", "go depart"),
    ("The [controlling/VBG] company pays.", "", "prevail"),
    ("It is [expected/VBN] to rise.", "hope", "predict"),
    # What goes before
    ("It took a [few/JJ] days.", "several many numerous", ""),
    ("We had the [same/JJ] idea.", "similar", "identical"),
    ("It is a [different/JJ] story.", "another other various", "separate"),
    ("How [many/JJ] came?", "numerous", ""),
    ("It takes too [long/JJ].", "lengthy prolonged", ""),
    ("The film is too [long/JJ].", "", "lengthy"),
    ("It was very [good/JJ].", "excellent perfect", "nice pleasant"),
    ("Prices are very [high/JJ].", "soaring", "steep"),
    ("A [frightened/JJ] child cried.", "afraid", "scared"),
    ("The child was [frightened/JJ].", "", "afraid scared"),
    ("This point is [important/JJ].", "main chief", "vital"),
    # Count and mass
    ("She packed a [suitcase/NN].", "luggage baggage", "bag case"),
    ("She packed a heavy [suitcase/NN].", "luggage", "bag"),
    ("She packed the [suitcase/NN].", "", "luggage bag"),
    ("She bought a [suitcase/NN] strap.", "", "luggage"),
    ("He found a [job/NN].", "work employment", "position"),
    ("He wrote a [novel/NN].", "literature", "work book"),
    ("He gave us [tips/NNS].", "advice", "hint"),
    ("We have too much [work/NN].", "job task", "labor"),
    ("She asked for [advice/NN].", "suggestion tip", "guidance help"),
    ("He has a deep [understanding/NN] of it.", "", "knowledge"),
    # Degree
    ("It is more [difficult/JJ] now.", "hard tough easy", "challenging complex"),
    ("The most [important/JJ] thing.", "big main", "significant"),
    ("We need more [young/JJ] people.", "", "new"),
    ("Prices are [higher/JJR] now.", "soaring", "steep great"),
    ("She is [younger/JJR] than me.", "immature", "youthful"),
    ("We found a [better/JJR] way.", "", "effective"),
]


@pytest.mark.parametrize("sentence, refused, kept", CASES)
def test_a_word_must_fit_its_frame(sentence, refused, kept):
    slot = slot_of(sentence)
    lemmas = f"{refused} {kept}".split()
    assert [each for each in lemmas if not ENGLISH.fits(*in_place(each, slot))] == refused.split()


@pytest.mark.parametrize(
    "article, texts",
    [
        ("an", "hr LED mRNA unirrigated unimportant unidentified unillustrated x-ray nth MP3 FBI"),
        ("an", "hour heir SUV 8th sms umbrella"),
        (
            "a",
            "unit unique unidirectional unilateral European one-off NASA UFO ft led LARGE xylem",
        ),
    ],
)
def test_the_article_goes_by_sound(article, texts):
    assert [text for text in texts.split() if ENGLISH.article(text) != article] == []


@pytest.mark.parametrize(
    "signal, sentence, better, worse",
    [
        ("next_fit", "They [hoped/VBD] for rain.", "wait", "expect"),
        ("previous_fit", "She packed a [case/NN].", "bag", "equipment"),
        ("frame_likeness", "They [want/VB] it.", "wish", "sleep"),
        ("seen_beside", "We [made/VBD] sure.", "make", "manufacture"),
        ("frame_doubt", "We [waited/VBD] for him.", "await", "look"),
    ],
)
def test_each_signal_tells_two_words_apart(signal, sentence, better, worse):
    slot, at = slot_of(sentence), FRAME_SIGNALS.index(signal)
    words, lemmas, _ = zip(*(in_place(each, slot) for each in (better, worse)))
    high, low = frame_signals(words, lemmas, slot)
    assert len(high) == len(FRAME_SIGNALS) and high[at] > low[at]


@pytest.mark.parametrize("word", ["huge", "immense"])
@pytest.mark.parametrize("sentence", ["It is a [big/JJ]", "It is an [enormous/JJ]"])
def test_a_word_is_looked_up_with_its_own_article(sentence, word):
    (signals,) = frame_signals([word], [word], slot_of(sentence))
    assert signals[FRAME_SIGNALS.index("seen_beside")] == 1


@pytest.mark.parametrize("lexicon", [ENGLISH, Lexicon()])
def test_a_target_with_no_part_of_speech_has_neutral_signals(lexicon):
    assert set(frame_signals(["a"], ["a"], slot_of("[the]"), lexicon)[0]) == {0}


def test_signals_are_the_same_for_many_targets_as_for_each_alone():
    slots = [slot_of(sentence) for sentence, _, _ in CASES] + [slot_of("[the]")]
    lemmas = [f"{bad} {good}".split() for _, bad, good in CASES] + [["a"]]
    asked = [[in_place(lemma, slot)[:2] for lemma in own] for own, slot in zip(lemmas, slots)]
    alone = np.vstack([frame_signals(*zip(*own), slot) for own, slot in zip(asked, slots)])
    words, lemmas = zip(*(each for own in asked for each in own))
    owners = np.arange(len(slots)).repeat(list(map(len, asked)))
    together = ENGLISH.frame_signals(
        Pairs([s.reading for s in slots], owners, lemmas), words, slots
    )
    assert (together == alone).all() and alone.any(0).all()


@pytest.mark.parametrize("tagged", [False, True])
def test_a_real_model_offers_only_words_that_fit(tagged, real_nlp, request):
    nlp = real_nlp(request.getfixturevalue("tagger") if tagged else None, preset="fast")
    for sentence, refused, kept in [
        ("Smoking is [linked] to cancer.", "associated", "connected"),
        ("She packed a [suitcase].", "luggage", "bag"),
        ("The test is more [difficult] now.", "hard", "challenging"),
        ("She [told] him the truth.", "said", "gave"),
    ]:
        words = offered(nlp, sentence, 30)
        assert refused not in words and kept in words
    assert "lengthy" not in offered(nlp, "It takes too [long].", 30)
