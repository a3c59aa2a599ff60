// Sets some words, to find out whether fonts cover them.
#let given = json(bytes(sys.inputs.content))
#set document(date: datetime.today())
// With no font at all, typst would draw nothing and report nothing. It always has this one.
#text(font: (..given.fonts, "Libertinus Serif"), fallback: given.fallback, given.words)
