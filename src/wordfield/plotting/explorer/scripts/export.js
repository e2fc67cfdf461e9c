// Taking a view away: as a picture, on paper, or as rows for a spreadsheet.

const PNG_SIZE = [1000, 750], PRINT_SIZE = [700, 540], PICTURE_DENSITY = 3, TITLE_HEIGHT = 36, CAPTION_HEIGHT = 26;

/** Paint the view between a title and a caption. Its labels are laid out afresh, so they keep their size. */
function paintPicture(canvas, map, [width, height], title, caption) {
  canvas.width = width * PICTURE_DENSITY;
  canvas.height = (TITLE_HEIGHT + height + CAPTION_HEIGHT) * PICTURE_DENSITY;
  const context = canvas.getContext("2d"), camera = map.camera.sized(width, height);
  context.setTransform(PICTURE_DENSITY, 0, 0, PICTURE_DENSITY, 0, TITLE_HEIGHT * PICTURE_DENSITY);
  const labels = new Labels(map, camera, context);
  new Painter(map, camera, context).paint(labels.placed.filter((label) => labels.isInView(label)));
  const band = (text, font, top, bandHeight) => {
    context.fillStyle = "white";
    context.fillRect(0, top, width, bandHeight);
    Object.assign(context, { fillStyle: INK, font: `${font} ${map.family}` });
    context.fillText(shortened(text, 120), 10, top + bandHeight / 2, width - 20);
  };
  band(title, "bold 17px", -TITLE_HEIGHT, TITLE_HEIGHT);
  band(caption, "11px", height, CAPTION_HEIGHT);
}

function savePng(map, title, caption) {
  const canvas = make("canvas", {}), download = `${shortened(title, 60).replace(/[^\p{L}\p{N}]+/gu, "-")}.png`;
  paintPicture(canvas, map, PNG_SIZE, title, caption);
  canvas.toBlob((blob) => make("a", { href: URL.createObjectURL(blob), download }).click());
}

/** Write a cell so that a spreadsheet takes it as one piece of text, and never as a formula. */
function cell(value) {
  if (typeof value === "number") return value;
  const text = value.replace(/[\t\r\n]+/g, " ").replace(/^'*\s*[=+\-@＝＋－＠]/, "'$&");
  return text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Copy rows, and say whether that worked. The newer clipboard interface is refused in a notebook's frame. */
function copyRows(rows) {
  const focused = document.activeElement;
  const box = make("textarea", { value: rows.map((cells) => cells.map(cell).join("\t")).join("\n"), readOnly: true });
  Object.assign(box.style, { position: "fixed", top: 0, opacity: 0 });
  document.body.append(box);
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  focused.focus({ preventScroll: true });
  return isCopied;
}
