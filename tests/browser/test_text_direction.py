from tests.browser.actions import answered, last_turn, send
from tests.scripted_model import says

ANSWER = "هذا عقد.\n\n## כותרת.\n\n- البند.\n\n> ציטוט.\n\n|بند.|\n|-|\n\nEnglish שלום too."
ENDS_ON_THE_LEFT = """blocks => blocks.map(block => {
  const text = block.firstChild, range = new Range();
  const left = at => (range.setStart(text, at), range.setEnd(text, at + 1), range.getBoundingClientRect().left);
  return left(text.length - 1) < left(0);
})"""


def test_each_paragraph_of_an_answer_runs_in_its_own_direction(page, api, model):
    page.goto(f"/workspace/chats/{api.new_thread()}")
    model.will(says(ANSWER))
    send(page, "Translate")
    answered(page, "English")
    prose = last_turn(page).locator(".prose")

    assert prose.locator("p, h2, li, th").evaluate_all(ENDS_ON_THE_LEFT) == [True] * 5 + [False]
    assert prose.locator("ul:dir(rtl), blockquote:dir(rtl), table:dir(rtl)").count() == 3
