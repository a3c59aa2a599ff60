// Sets the tree that pdf.py builds. Each node is its kind, one value, and then its children.
// Users' text arrives as strings, which typst shows as they are. Nothing here may call eval, read or import.
#let given = json(bytes(sys.inputs.content))
#let (ink, shade, rule, blue) = ("#1f3864", "#f1f3f6", "#c4cad3", "#0b57d0").map(rgb)
// In Chinese, quotation marks and dashes come from the Chinese font.
#let latin = if given.language == none { "Libertinus Serif" } else { (name: "Libertinus Serif", covers: "latin-in-cjk") }
#let monospaced = text.with(font: ("DejaVu Sans Mono", ..given.other_scripts), size: 0.82em)

#set document(title: given.title, date: datetime.today())
#set page(paper: "a4", margin: 2.3cm, numbering: "1 / 1")
#set text(font: (latin, ..given.other_scripts), size: 11pt, hyphenate: false)
#set text(lang: if given.language == none { "und" } else { given.language })
#set par(leading: if given.language == none { 0.65em } else { 0.85em }, spacing: 1.15em)
#set list(indent: 0.4em, spacing: 0.85em, marker: ([•], [–]))
#set enum(indent: 0.2em, spacing: 0.85em)
#show heading: set text(fill: ink)
#show heading: set block(above: 1.4em, below: 0.8em)
#show heading.where(level: 1): set text(size: 20pt)
#show heading.where(level: 2): set text(size: 15pt)
#show heading.where(level: 3): set text(size: 13pt)
#show math.equation: set text(font: ("New Computer Modern Math", ..given.other_scripts))

#let joined(parts) = parts.join(default: [])
#let wrapped(function) = (_, parts) => function(joined(parts))

#let picture(it, _) = box(layout(room => {
  set text(font: (..given.sans_serif, ..given.other_scripts), dir: ltr)
  image(bytes(it.svg), format: "svg", width: calc.min(it.width * 1pt, room.width), alt: it.description)
}))

#let ruled-table(it, rows) = {
  let sides = (left: left, center: center, right: right)
  set text(size: 10pt * it.scale)
  table(
    columns: it.widths.map(width => width * 1fr),
    align: it.alignments.map(side => sides.at(side, default: start)),
    inset: 0.55em,
    stroke: 0.5pt + rule,
    fill: (_, row) => if row == 0 { shade },
    table.header(..rows.first().map(strong)),
    ..rows.slice(1).flatten(),
  )
}

// A displayed formula cannot wrap, so one that is too wide is made smaller.
#let equation(is-displayed, parts) = {
  let formula = math.equation(block: is-displayed, joined(parts))
  if not is-displayed { return formula }
  layout(room => {
    let factor = calc.min(1, room.width / calc.max(measure(formula).width, 1pt))
    block(width: 100%, text(size: factor * 1em, dir: ltr, formula))
  })
}

#let kinds = (
  group: (_, parts) => joined(parts),
  direction: (is-mirrored, parts) => text(dir: if is-mirrored { rtl } else { ltr }, joined(parts)),
  paragraph: (_, parts) => parbreak() + joined(parts) + parbreak(),
  heading: (level, parts) => heading(level: level, joined(parts)),
  figure: (_, (picture, caption)) => block(breakable: false, width: 100%, {
    block(below: 0.7em, width: 100%, picture)
    block(above: 0.7em, width: 100%, text(size: 9.5pt, fill: ink, caption))
  }),
  code_block: wrapped(body => block(fill: shade, inset: 8pt, width: 100%, monospaced(dir: ltr, body))),
  rule: (..) => line(length: 100%, stroke: 0.7pt + rule),
  table: ruled-table,
  ul: (_, items) => list(..items),
  ol: (start, items) => enum(start: start, ..items),
  blockquote: wrapped(body => pad(x: 1.6em, text(style: "italic", body))),

  words: (pieces, _) => pieces.map(text).join(box()),
  strong: wrapped(strong),
  em: wrapped(emph),
  s: wrapped(strike),
  code: wrapped(monospaced),
  link: (address, parts) => link(address, text(fill: blue, joined(parts))),
  // Without the right-to-left mark, the footnote's number would join a number before it.
  footnote: wrapped(body => (context if text.dir == rtl { "\u{200f}" }) + footnote(h(0.3em) + body)),
  picture: picture,

  equation: equation,
  symbol: (character, _) => [#symbol(character)],
  math_text: (words, _) => math.upright(text(words)),
  upright: wrapped(math.upright),
  space: (ems, _) => h(ems * 1em),
  fraction: (_, parts) => math.frac(..parts),
  stacked: (_, parts) => math.vec(delim: none, ..parts),
  sqrt: wrapped(math.sqrt),
  root: (_, parts) => math.root(..parts),
  attach: (places, parts) => math.attach(parts.first(), ..places.zip(parts.slice(1)).to-dict()),
  limits: (always, parts) => math.limits(joined(parts), inline: always),
  accent: (mark, parts) => math.accent(joined(parts), mark),
  overline: wrapped(math.overline),
  underline: wrapped(math.underline),
  overbrace: wrapped(body => math.limits(math.overbrace(body))),
  underbrace: wrapped(body => math.limits(math.underbrace(body))),
  fenced: wrapped(math.lr),
  cells: (_, cells) => cells,
  matrix: (is-left, rows) => math.mat(delim: none, align: if is-left { left } else { center }, column-gap: 1em, ..rows),
  aligned: (_, cells) => cells.join($&$.body, default: []),
  lines: (_, lines) => lines.join(linebreak(), default: []),
  boxed: wrapped(body => box(stroke: 0.5pt, inset: 3pt, baseline: 3pt, math.equation(math.display(body)))),
  cancel: wrapped(math.cancel),
  hidden: wrapped(hide),
)

#let render(node) = {
  let (kind, value, ..children) = node
  // A loop, because `map` would use up two of typst's 80 nested calls for each level.
  let parts = ()
  for child in children { parts.push(render(child)) }
  kinds.at(kind)(value, parts)
}

#for node in given.blocks { render(node) }
