import pytest

from documents.readers import subtitles
from documents.readers.base import InputFile
from tests.background import run_tasks
from tests.client import ok
from tests.documents.text.test_read_as import read_as, text_of


def srt(*cues):
    """Each cue is its starting second and its text."""
    stamp = "{:02}:{:02}:{:02},250".format
    times = [stamp(second // 3600, second // 60 % 60, second % 60) for second, _text in cues]
    return "".join(f"{n + 1}\n{at} --> {at}\n{cues[n][1]}\n\n" for n, at in enumerate(times))


def turns(text):
    return list(filter(None, subtitles.read(InputFile(text.encode(), "a.srt")).parts))


TEAMS = """WEBVTT - Weekly call

STYLE
::cue { color: red }

7f3a-11/12-0
00:38:12.500 --> 00:38:15.000 align:start
<v Lindqvist, Åsa>The quay is closed
until <b>May</b>.</v>

NOTE Confidence: 0.93

7f3a-11/12-1
38:15.000 --> 38:17.000
<v.loud Lindqvist, Åsa>Reason: repairs &amp; dredging.</v>

1:2:5.0 --> 1:2:9.40
<v Bo>How many berths?</v> <v Cy>12</v>
"""
TEAMS_READ = (
    "[38:12] Lindqvist, Åsa: The quay is closed until May. Reason: repairs & dredging.\n\n"
    "[1:02:05] Bo: How many berths?\n\n[1:02:05] Cy: 12\n"
)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("call.vtt", TEAMS.encode()),
        ("call.VTT", TEAMS.replace("\n", "\r\n").encode("utf-8-sig")),
        ("call.vtt", TEAMS.encode("utf-16")),
        ("call.txt", TEAMS.encode()),
    ],
)
def test_a_transcript_reads_as_turns_with_their_times(read, name, data):
    assert read(name, data).text == TEAMS_READ


def test_names_before_a_colon_are_speakers_and_a_cue_without_one_is_nobodys():
    text = srt((1, "ann lee: We start."), (3, "ann lee: First: the rent."), (5, "Sorry."), (9, "王芳：好的。"))
    assert turns(text) == ["[00:01] ann lee: We start. First: the rent.", "[00:05] Sorry.", "[00:09] 王芳: 好的。"]


def test_a_colon_in_a_sentence_names_no_speaker():
    text = srt((1, "We met."), (2, "The plan was: wait."), (3, "So we did."), (50, "It worked."))
    assert turns(text) == ["[00:01] We met. The plan was: wait. So we did.", "[00:50] It worked."]


def test_captions_mark_a_new_speaker_with_arrows_or_dashes():
    text = srt((1, ">> HOST: Welcome"), (2, "to the show."), (4, "- Cold?\n- Yes, it is\n-5 degrees."), (6, ">> Brr."))
    assert turns(text) == [
        "[00:01] HOST: Welcome to the show.",
        "[00:04] Cold?",
        "[00:04] Yes, it is -5 degrees.",
        "[00:06] Brr.",
    ]


@pytest.mark.parametrize(("words", "times"), [("and so on", ["00:00", "00:45", "01:30"]), ("Yes.", ["00:00", "00:30"])])
def test_a_long_turn_is_broken_and_named_again(words, times):
    read = turns(srt(*((second, f"Ann: {words}") for second in range(0, 100, 5))))
    assert [turn[:12] for turn in read[: len(times)]] == [f"[{at}] Ann:" for at in times]
    assert "".join(read).count(words) == 20


@pytest.mark.parametrize(
    "shown",
    [
        [" \nthe<00:00:01.200><c> tide</c>", "the tide\n ", "the tide\nturns at", "turns at\n ", "turns at\nnoon"],
        ["the", "the tide", "the tide turns", "the tide turns\nat", "at noon"],
    ],
)
def test_rolling_captions_give_each_word_once(shown):
    text = "WEBVTT\nKind: captions\n\n" + "".join(f"00:01.000 --> 00:02.000\n{cue}\n\n" for cue in shown)
    assert turns(text) == ["[00:01] the tide turns at noon"]


def test_what_was_said_twice_stays():
    assert turns(srt((1, "No."), (2, "No."), (3, "Never."))) == ["[00:01] No. No. Never."]


def test_tags_go_but_words_and_figures_stay():
    text = srt((1, '{\\an8}<font color="red"><i>If a < b</i></font>'), (2, "1984"), (3, ""), (4, "one\n\ntwo"))
    assert turns(text) == ["[00:01] If a < b 1984 one two"]
    assert turns(srt((1, "Take"), (2, "40")).replace("\n\n", "\n")) == ["[00:01] Take 40"]


def test_a_file_without_cues_is_read_as_it_is(read):
    assert read("notes.srt", b"Only notes.\n").text == "Only notes.\n"


def test_the_source_can_be_read_instead(api, project):
    document = api.upload(project, "call.vtt", TEAMS)
    assert text_of(api, project, document) == TEAMS_READ
    ok(read_as(api, project, document, as_source=True))
    assert text_of(api, project, document) == TEAMS


def test_a_turns_time_is_not_searched_but_a_time_that_is_spoken_is(api, project):
    document = api.upload(project, "call.srt", srt((38 * 60 + 12, "We sail at [19:45].")))
    assert text_of(api, project, document) == "[38:12] We sail at [19:45].\n"
    run_tasks()
    assert not api.search(project, "38")["results"]
    assert api.search(project, "19:45")["results"]


@pytest.mark.parametrize("other", ["Bob", "de Vries"])
def test_a_speaker_who_is_named_only_once_is_not_given_the_next_ones_words(other):
    said = ["Ann: Who signs?", "It is urgent.", "Well?", f"{other}: Not I.", "No.", "Ann: Then I will.", "Done."]
    *_earlier, last = turns(srt(*enumerate(said)))
    assert last == "[00:05] Ann: Then I will. Done."
