// An SVG on a white page of its own size.
#let given = json(bytes(sys.inputs.content))
#set text(font: given.fonts)
#set page(width: auto, height: auto, margin: 0pt, fill: white)

#let picture = image.with(bytes(given.svg), format: "svg")
#context {
  let size = measure(picture())
  let side = calc.max(size.width, size.height).pt()
  let factor = calc.clamp(side, given.shortest, given.longest) / side
  picture(width: size.width * factor, height: size.height * factor)
}
