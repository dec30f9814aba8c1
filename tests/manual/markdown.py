def table(header, rows):
    def line(cells):
        return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def fenced(language, text):
    return f"```{language}\n{text.strip()}\n```"


def first_paragraph(text):
    return text.strip().partition("\n\n")[0]
