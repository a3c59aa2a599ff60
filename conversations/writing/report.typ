// Sets the tree that pdf.py builds. Each node is its kind, one value, and then its children.
// Users' text arrives as strings, which typst shows as they are. Nothing here may call eval, read or import.
#let given = json(bytes(sys.inputs.content))
#let (ink, shade, rule, blue) = ("#1f3864", "#f1f3f6", "#c4cad3", "#0b57d0").map(rgb)
// In Chinese, quotation marks and dashes come from the Chinese font.
#let families(..preferred) = {
  let latin = (..preferred.pos(), "Libertinus Serif")
  (..latin.map(name => if given.language == none { name } else { (name: name, covers: "latin-in-cjk") }), ..given.other_scripts)
}
#let monospaced = text.with(font: ("DejaVu Sans Mono", ..given.other_scripts), size: 0.82em)

#set document(title: given.title, date: datetime.today())
#set text(font: families(), size: 11pt, hyphenate: false)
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

#let ruled-table(it, rows) = context {
  let sides = (left: left, center: center, right: right)
  // The columns were measured for digits of this width, and a template's font may have wider ones.
  set text(size: 10pt * it.scale * calc.min(1, 5.6pt / measure(text(size: 10pt, "0")).width))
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

#let is-dark(colour) = {
  let (lightness, opacity) = (luma(rgb(colour)).components().first(), rgb(colour).components().last())
  lightness < 45% and opacity > 50%
}
// Word turns text without a colour of its own white on a dark ground.
#let legible-on(fill, body) = if fill != none and is-dark(fill) { text(fill: white, body) } else { body }

#let in-type(it, body) = {
  set text(font: families(..it.fonts), size: it.size * 1pt)
  set text(fill: rgb(it.colour)) if it.colour != none
  set text(weight: if it.bold { "bold" } else { "regular" }, style: if it.italic { "italic" } else { "normal" })
  if it.capitals { body = upper(body) }
  if it.shade != none { body = highlight(fill: rgb(it.shade), if it.colour == none { legible-on(it.shade, body) } else { body }) }
  if it.underlined { underline(body) } else { body }
}
#let paint(colour) = if colour != none { rgb(colour) }
#let pen(border) = if border != none { border.thickness * 1pt + rgb(border.colour) }
#let pens(borders) = borders.pairs().map(((side, border)) => (side, pen(border))).to-dict()
#let lengths(names, points) = names.zip(points.map(each => each * 1pt)).to-dict()
#let alignments = (start: start, center: center, end: end)
#let heights = (center: horizon, ctr: horizon, bottom: bottom, b: bottom)

#let framed(it, body) = {
  let inset = it.borders.pairs().map(((side, border)) => (side, if border == none and it.fill == none { 0pt } else { 3pt }))
  let inner = align(alignments.at(it.alignment), legible-on(it.fill, body))
  block(width: 100%, spacing: 0pt, fill: paint(it.fill), stroke: pens(it.borders), inset: inset.to-dict(), inner)
}

// Each stretch goes to the next tab stop that the text has not passed, or to where its own tab says.
#let tabbed(stops, (first, ..others)) = if others == () { first.body + "\u{200b}" } else {
  layout(room => {
    let (line, x) = (first.body, measure(first.body).width)
    for (alignment, body) in others {
      let usual = ((calc.floor(x / 36pt) + 1) * 36, "left")
      let (stop, kind) = (..stops, usual).find(((stop, _)) => stop * 1pt > x)
      let share = (center: 0.5, right: 1, end: 1, decimal: 1).at(if alignment == none { kind } else { alignment }, default: 0)
      let stop = calc.min(if alignment == none { stop * 1pt } else { share * room.width }, room.width)
      let width = measure(body).width
      let gap = calc.max(stop - share * width - x, 3pt)
      // A page number's width is not known yet, so what stands at the edge is pushed there.
      line += h(if share == 1 and stop > room.width - 10pt { 1fr } else { gap }) + body
      x += gap + width
    }
    block(width: 100%, line + "\u{200b}")
  })
}

#let header-paragraph(it, (anchors, ..lines)) = {
  // Lines are as high as Word makes them, and an empty one keeps its height.
  set text(size: it.size * 1pt, top-edge: 0.95em, bottom-edge: -0.25em, dir: if it.is_mirrored { rtl } else { ltr })
  set par(leading: 0pt, spacing: 0pt, justify: false)
  let line = framed(it, joined(lines.map(line => block(width: 100%, spacing: 0pt, line))))
  line = pad(..lengths(("top", "bottom"), it.gaps), ..lengths(("left", "right"), it.indents), line)
  block(width: 100%, spacing: 0pt, anchors + if it.is_framed { place(top + left, line) } else { line })
}

#let anchor-label(mark) = label(mark + " on " + str(here().page()))

#let header-kinds = (
  styled: (it, parts) => in-type(it, joined(parts)),
  header_paragraph: header-paragraph,
  tabbed: tabbed,
  stretch: (alignment, parts) => (alignment: alignment, body: joined(parts)),
  header_table: (it, cells) => block(spacing: 0pt, width: 100%, layout(room => {
    let width = if it.fills_the_width { room.width } else { it.widths.sum() * 1pt }
    let before = (start: it.indent * 1pt, center: (room.width - width) / 2, end: room.width - width).at(it.alignment)
    pad(left: before, right: room.width - width - before, grid(columns: it.widths.map(each => each * 1fr), ..cells))
  })),
  header_cell: (it, parts) => grid.cell(
    fill: paint(it.fill), stroke: pens(it.borders), inset: (x: 5pt), align: heights.at(it.vertical, default: top),
    ..it.place, legible-on(it.fill, joined(parts)),
  ),
  field: (kind, _) => context (
    page: str(here().page()), pages: str(counter(page).final().first()), title: given.title, date: given.date,
  ).at(kind),
  logo: (it, _) => box(image(bytes(it.svg), format: "svg", width: it.width * 1pt, height: it.height * 1pt, fit: "stretch")),
  stroke: (it, _) => box(line(end: (it.width * 1pt, it.height * 1pt), stroke: pen(it.border))),
  text_box: (it, parts) => box(
    width: it.width * 1pt, height: it.height * 1pt, fill: paint(it.fill), stroke: pen(it.border),
    inset: lengths(("left", "top", "right", "bottom"), it.insets),
    align(heights.at(it.vertical, default: top), legible-on(it.fill, joined(parts))),
  ),
  frame: (width, parts) => box(width: width * 1pt, joined(parts)),
  // Drawings are set before all words, so that none covers them. One that moves with its paragraph looks up its anchor.
  anchor: (mark, _) => context place(top + left, [#metadata(none)#anchor-label(mark)]),
  placed: (it, parts) => context {
    let (x, y) = (it.x * 1pt, it.y * 1pt)
    for anchor in if it.mark == none { () } else { query(anchor-label(it.mark)) } {
      y += anchor.location().position().y
      if it.is_in_cell { x += anchor.location().position().x }
    }
    // The large box keeps a picture that is wider than the page from being made smaller.
    place(top + left, dx: x, dy: y, box(width: 0pt, height: 0pt, box(width: 2000pt, height: 2000pt, align(top + left, joined(parts)))))
  },
  watermark: (words, _) => context {
    let size = calc.min(120pt, 100pt * (given.page.width * 0.85pt / calc.max(measure(text(size: 100pt, words)).width, 1pt)))
    place(center + horizon, rotate(-45deg, box(text(size: size, fill: luma(225), words))))
  },
)

#let kinds = header-kinds + (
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

#let rendered(nodes) = for node in nodes { render(node) }

#let (width, height, header: header-distance, footer: footer-distance, ..margins) = lengths(given.page.keys(), given.page.values())
#set page(width: width, height: height, margin: margins, numbering: "1 / 1")

#let with-look(look, body) = context {
  let on-page(parts, number) = {
    let pages = if number == 1 and "first" in parts { "first" } else if calc.even(number) { "even" } else { "default" }
    parts.at(pages, default: parts.default)
  }
  let drawn(parts, layer) = {
    let part = on-page(parts, here().page())
    if part != none { rendered(part.at(layer)) }
  }
  // As in Word, a tall header or footer takes its room from the text.
  let room(parts, number, distance, margin) = {
    let part = on-page(parts, number)
    if part == none { return margin }
    let tall = measure(rendered(part.blocks), width: width - margins.left - margins.right).height
    calc.min(calc.max(margin, distance + tall + 6pt, part.kept_free * 1pt + 6pt), height * 0.45)
  }
  let (first, ..later) = (1, 2, 3).map(number => room(look.header, number, header-distance, margins.top))
  let above = calc.max(..later)
  let below = calc.max(..(1, 2, 3).map(number => room(look.footer, number, footer-distance, margins.bottom)))
  let has-own = (look.header, look.footer).any(parts => parts.values().any(part => part != none and not part.is_empty))
  // typst's own header would squeeze a first page's letterhead into the margin of the later pages.
  let stationery = context {
    let across(parts) = block(width: width - margins.left - margins.right, drawn(parts, "blocks"))
    drawn(look.header, "background") + drawn(look.footer, "background")
    place(top + left, dx: margins.left, dy: header-distance, across(look.header))
    place(bottom + left, dx: margins.left, dy: -footer-distance, across(look.footer))
  }
  set page(margin: margins + (top: above, bottom: below), background: stationery, footer: none) if has-own
  set text(font: families(..look.type.fonts), size: look.type.size * 1pt)
  set text(fill: rgb(look.type.colour)) if look.type.colour != none and is-dark(look.type.colour)
  set par(justify: look.is_justified)
  show table: set par(justify: false)
  show heading: it => {
    let style = look.headings.at(it.level - 1)
    if style == none { return it }
    block(width: 100%, sticky: true, text(fill: black, framed(style, in-type(style, it.body))))
  }
  if first > above { v(first - above) }
  body
}

#if given.look == none { rendered(given.blocks) } else { with-look(given.look, rendered(given.blocks)) }
