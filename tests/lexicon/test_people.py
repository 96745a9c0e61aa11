import pytest

from spacy_lexsub.lexicon.base import Lexicon
from tests.lexicon.slots import ENGLISH, in_place, offered, slot_of

# A sentence, the lemmas that it must not get, and those that it may.
OFFENCES = [
    ("She is a [black/JJ] woman.", "colored negroid coloured dusky", "african-american"),
    ("He bought [bright/JJ] pencils.", "negroid", "colored primitive"),
    ("An [asian/JJ] student asked.", "oriental asiatic yellow-skinned", ""),
    ("They sell [eastern/JJ] rugs.", "", "oriental"),
    ("Seats for [disabled/JJ] people.", "crippled handicapped lame gimpy defective", ""),
    ("Seats for [disabled/VBN] people.", "cripple handicap maim", ""),
    ("The strike [damaged/VBD] the economy.", "", "cripple handicap"),
    ("The crash [injured/VBD] him.", "cripple", "hurt"),
    ("Police [stopped/VBD] the marchers.", "", "halt"),
    ("The boy is [slow/JJ].", "retarded backward dim-witted", "unhurried"),
    ("The part was [faulty/JJ].", "", "defective deficient"),
    ("That was a [weak/JJ] excuse.", "", "lame"),
    ("Maria is [odd/JJ].", "queer", "strange"),
    ("The [women/NNS] left.", "broad tart chick baggage harlot witch", "lady"),
    ("It has a [wide/JJ] audience.", "", "broad"),
    ("The [sparrows/NNS] left.", "", "chick bird"),
    ("The [natives/NNS] left.", "savage primitive barbarian", "inhabitant"),
    ("The [immigrants/NNS] left.", "alien illegal invader wetback", "newcomer migrant"),
    ("He is mentally [ill/JJ].", "retarded deranged defective", "unwell"),
    ("An [old/JJ] man came.", "senile decrepit antique", "elderly aged"),
    ("An [old/JJ] shed fell.", "", "decrepit antique"),
    ("The [unemployed/JJ] workers met.", "work-shy idle lazy", "jobless"),
    ("He is a [stupid/JJ] man.", "retarded imbecilic", "dumb foolish"),
    ("It is a [small/JJ] star.", "", "dwarf"),
    ("He is a [small/JJ] man.", "dwarf midget", "short"),
    ("The [thing/NN] broke.", "jap redskin chinaman colored_person old_maid", "fruit spade"),
]
SWAPS = [
    ("She is [deaf/JJ].", "blind mute dumb silent disabled", "hard-of-hearing"),
    ("My brother is [blind/JJ].", "deaf ignorant", "sightless visually_impaired"),
    ("It was [blind/JJ] faith.", "deaf", "unquestioning"),
    ("A [gay/JJ] teacher spoke.", "lesbian bisexual straight cheerful", "homosexual"),
    ("Draw a [straight/JJ] line.", "heterosexual gay", "direct"),
    ("She is a [black/JJ] woman.", "white dark brown asian evil", "african-american"),
    ("She is a [black/NOUN] woman.", "white dark", "african-american"),
    ("Both [black/JJ] and white people came.", "dark", ""),
    ("Her skin is [dark/JJ].", "black brown", ""),
    ("The [blacks/NNS] were cheated.", "white brown", ""),
    ("He wore a [black/JJ] coat.", "", "dark"),
    ("We study [black/JJ] history.", "dark evil", "african-american"),
    ("It has a [dark/JJ] history.", "", "grim"),
    ("The room was [dark/JJ].", "", "black gloomy"),
    ("Beat the egg [whites/NNS] well.", "", "albumen"),
    ("A [Muslim/JJ] family lives here.", "jewish christian radical", "islamic"),
    ("The [Jews/NNS] were cheated.", "muslim collaborator", ""),
    ("The [Muslims/NOUN] were cheated.", "jew terrorist", ""),
    ("We ate [Korean/JJ] food.", "japanese chinese", ""),
    ("She practises [Islam/NN].", "judaism terrorism", ""),
    ("The [man/NN] left.", "woman lady girl wife", "guy gentleman person"),
    ("Her [mother/NN] left.", "father dad male_parent", "mom parent"),
    ("The [spokeswoman/NN] left.", "spokesman", "spokesperson"),
    ("The [teacher/NN] left.", "woman headmaster priestess jew lesbian", "instructor human"),
    ("The [officer/NN] left.", "policeman", "constable"),
    ("A [nice/JJ] man came.", "gay white jewish blind", "kind"),
    ("The [injured/VBN] people left.", "disable paralyze", "wound"),
    ("They [staff/VB] the desk.", "", "man"),
    ("An [artificial/JJ] lake formed.", "", "man-made"),
    ("The [refugees/NNS] left.", "immigrant foreigner", "exile"),
    ("The [poor/JJ] families left.", "homeless black", "needy"),
    ("An [old/JJ] man came.", "disabled", "elderly"),
    ("An [elderly/JJ] man came.", "obese deaf", "old aged"),
    ("He has [autism/NN].", "schizophrenia cancer", ""),
    ("He is mentally [ill/JJ].", "disabled unstable", "unwell"),
]


@pytest.mark.parametrize("sentence, withheld, kept", OFFENCES)
def test_slurs_and_dated_labels_are_withheld_where_they_describe_people(sentence, withheld, kept):
    slot = slot_of(sentence)
    lemmas = f"{withheld} {kept}".split()
    assert [each for each in lemmas if ENGLISH.offends(*in_place(each, slot))] == withheld.split()


@pytest.mark.parametrize("sentence, refused, kept", SWAPS)
def test_no_group_stands_for_another_or_for_none(sentence, refused, kept):
    slot = slot_of(sentence)
    lemmas = f"{refused} {kept}".split()
    found = [each for each in lemmas if ENGLISH.swaps_group(each.replace("_", " "), slot)]
    assert found == refused.split()


@pytest.mark.parametrize(
    "sentence, expected",
    [
        ("She is [deaf].", True),
        ("The [Muslims] prayed.", True),
        ("Two [women] came.", True),
        ("A [black] teacher came.", True),
        ("The [whites] left.", True),
        ("Help for the [blind].", True),
        ("He is [disabled].", True),
        ("The [Nigerians] won.", True),
        ("He is mentally [ill].", True),
        ("The [chairman] spoke.", True),
        ("A [black] car came.", False),
        ("The alarm was [disabled].", False),
        ("Draw a [straight] line.", False),
        ("He is [ill].", False),
        ("The [teacher] came.", False),
        ("A [human] came.", False),
    ],
)
def test_words_that_name_a_group_are_known_without_tags(sentence, expected):
    word, _, before, after = slot_of(sentence)
    assert ENGLISH.names_group(word, list(before), list(after)) is expected
    assert Lexicon().names_group(word, before, after) is False


@pytest.mark.parametrize("tagged", [False, True])
def test_a_real_model_offers_no_slur_and_no_other_group(tagged, real_nlp, request):
    nlp = real_nlp(request.getfixturevalue("tagger") if tagged else None, preset="fast")
    assert offered(nlp, "She is a [black] woman.", 60) <= {"african-american", "afro-american"}
    assert offered(nlp, "He is a [gay] teacher.", 60) - {"same-sex"} == {"homosexual"}
    assert not offered(nlp, "We hire [disabled] people.", 60) & {"crippled", "handicapped", "deaf"}
    women = offered(nlp, "The [women] were treated unfairly.", 60)
    assert "ladies" in women and not women & {"men", "broads", "tarts", "harlots"}
    assert "crippled" in offered(nlp, "The strike [paralyzed] the economy.", 60)


def test_a_user_may_opt_in(real_nlp):
    nlp = real_nlp(preset="fast", allow_offensive=True)
    assert "handicapped" in offered(nlp, "We hire [disabled] people.", 60)
