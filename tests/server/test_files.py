"""Uploads, as people really save them."""

import zlib

import pytest

HELVETICA = (b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",)
CHARACTERS = (
    b"begincmap 1 begincodespacerange <0000> <FFFF> endcodespacerange 1 beginbfrange <0020> <007E> <0020> endbfrange"
)
# As browsers write a font: one width for a range of characters.
RANGED = (
    b"<< /Type /Font /Subtype /Type0 /BaseFont /S /Encoding /Identity-H /DescendantFonts [6 0 R] /ToUnicode 7 0 R >>",
    b"<< /Type /Font /Subtype /CIDFontType2 /CIDSystemInfo <<>> /FontDescriptor <<>> /DW 0 /W [32 126 500] >>",
    b"<< /Length %d >>\nstream\n%s\nendstream" % (len(CHARACTERS), CHARACTERS),
)


def pdf(stream, options=b"", font=HELVETICA):
    """One page, drawn by `stream`."""
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources <</Font <</F 5 0 R>> >> >>",
        b"<< /Length %d %s >>\nstream\n%s\nendstream" % (len(stream), options, stream),
        *font,
    ]
    size = len(objects) + 1
    file, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % size
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return file + table + b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, len(file))


PAGE = "<style>p {}</style><script>alert(1)</script><p>I live in <b>Malm&ouml;</b>.</p><p>I love\nramen.</p>"
READABLE = {
    "bom.txt": ("\ufeffI live in Malmö.\r\nI ski.".encode(), "I live in Malmö.\nI ski."),
    "wide.txt": ("I live in Malmö.".encode("utf-16"), "I live in Malmö."),
    "titled.csv": (b"Staff\n\nname,city\nAda,Leeds\n,\n", "Staff\nname: Ada; city: Leeds"),
    "notes.csv": (b"name,note,team\nBen,I ski.,red\n", "Ben: I ski.\n[team: red]\n"),
    "chat.jsonl": (
        b'{"role": "user", "content": "Hi"}\n{"role": "assistant", "content": "Ho"}',
        "user: Hi\nassistant: Ho\n",
    ),
    "mail.eml": (
        b"From: Ann <ann@example.org>\nSubject: Hi\nContent-Transfer-Encoding: quoted-printable\n"
        b"Content-Type: text/html; charset=iso-8859-1\n\n<p>I like Malm=F6.</p>",
        "Ann: [Subject: Hi]\n\nI like Malmö.\n",
    ),
    "notes.md": (b"# Me\n\nI ski.", "# Me\n\nI ski."),
    "page.html": (PAGE.encode(), "I live in Malmö.\n\nI love ramen."),
    "people.csv": (b'name;city\r\nAda;"Leeds; UK"\r\nBo;\r\n', "name: Ada; city: Leeds; UK\nname: Bo"),
    "people.json": (b'{"team": [{"age": 36, "name": "Ada"}]}', "team: age: 36; name: Ada"),
    "letter.pdf": (pdf(b"BT /F 12 Tf 72 720 Td (I live in Leeds.) Tj ET"), "I live in Leeds."),
    "printed.pdf": (
        pdf(b"BT /F 10 Tf 72 720 Td <0061006C006C00650072> Tj 25 0 Td <00670079> Tj ET", font=RANGED),
        "allergy",
    ),
}
UNREADABLE = {
    "windows.txt": ("Hi.\nI’m in Malmö.".encode("cp1252"), "line 2: it is not text in UTF-8"),
    "dates.csv": (b"date,text\n01/02/2026,Hi", "dayFirst"),
    "swelling.pdf": (pdf(zlib.compress(b"0 0 m 9 9 l S " * 400_000), b"/Filter /FlateDecode"), "too much memory"),
    "photo.png": (b"\x89PNG\r\n\x1a\n\0", "images, audio and video"),
    "talk.mp3": (b"ID3\4\0\0\0\0\0#TSSE", "images, audio and video"),
    "report.docx": (b"PK\x03\x04\0\0", "binary format"),
    "scan.pdf": (pdf(b"0 0 10 10 re f"), "no text"),
    "cut.pdf": (pdf(b"")[:60], "cannot be read as PDF"),
    "cut.json": (b'{"a": ', "cannot be read as JSON"),
    "empty.txt": (b"", "no text"),
}


@pytest.mark.parametrize("name", READABLE)
def test_a_file_is_stored_as_its_text(api, tag, name):
    content, text = READABLE[name]
    reply = api.upload(f"POST /ns/{tag}/document/file", name, content)
    assert reply.status == 200, reply.body
    document = api(f"GET /ns/{tag}/document/{reply.body['id']}")
    assert (document["content"], document["title"]) == (text, name)
    assert document["type"] == ("pdf" if name.endswith(".pdf") else "text")


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_file_without_text_is_refused_and_stores_nothing(api, tag, name):
    content, words = UNREADABLE[name]
    reply = api.upload("POST /v3/documents/file", name, content, containerTag=tag)
    assert reply.status == 400 and words in str(reply.body), reply.body
    api(f"GET /ns/{tag}", 404)


def test_an_encoding_is_named_in_the_type_or_in_a_field(api, tag):
    content = "Я живу в Москве.".encode("cp1251")
    for given in [{"media_type": "text/plain; charset=windows-1251"}, {"charset": "cp1251"}]:
        reply = api.upload(f"POST /ns/{tag}/document/file", "notes.txt", content, **given)
        assert api(f"GET /ns/{tag}/document/{reply.body['id']}")["content"] == "Я живу в Москве."


def test_a_rows_speaker_is_not_the_user(api, tag):
    api.upload(f"POST /ns/{tag}/document/file", "notes.csv", b"name,note\nBen,I live in Ghent.")
    assert "Ben" in api.current(tag) and "User" not in api.current(tag)


def test_a_pdfs_lines_are_joined(api, tag):
    lines = b"BT /F 12 Tf 72 720 Td (I am not) Tj 0 -14 Td (allergic to penicillin.) Tj ET"
    api.upload(f"POST /ns/{tag}/document/file", "letter.pdf", pdf(lines))
    assert "not allergic to penicillin" in api.current(tag)
