import base64
import mailbox
import tarfile
from email.message import EmailMessage

import pytest

import howdah
from tests.samples import plant, rows_of, texts_of

BODY = "Mein Päckchen ist spät.\nFrom now on, hurry."
TEXT = f"Größe €\n{BODY}"


def message(subject="Größe €", body=BODY, **content):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "someone@example.org", subject
    mail.set_content(body, **content)
    return mail


@pytest.mark.parametrize("transfer", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "latin-1"])
def test_a_message_is_its_decoded_subject_and_body(tmp_path, transfer, charset):
    mail = message(cte=transfer, charset=charset)
    mail.add_alternative("<p><img src=a.png></p>", subtype="html")
    mail.add_attachment("a note", filename="note.txt")
    mail.add_attachment(b"\0\1", maintype="image", subtype="png")
    (path := tmp_path / "a.eml").write_bytes(bytes(mail))
    assert texts_of(path) == [TEXT]


def test_html_is_read_as_text(tmp_path):
    markup = "<style>p {color: red}</style><![if x]><p>Ch<b>ea</b>p &amp; fast</p><script>run()</script>now<br>here"
    (path := tmp_path / "a.eml").write_bytes(bytes(message("Hi", markup, subtype="html")))
    assert texts_of(path) == ["Hi\nCheap & fast\nnow\nhere"]


def test_a_charset_that_does_not_exist_and_a_subject_in_raw_bytes(tmp_path):
    (path := tmp_path / "a.eml").write_bytes("Subject: Größe\nContent-Type: text/plain; charset=x\n\nspät".encode())
    assert texts_of(path) == ["Größe\nspät"]


@pytest.mark.parametrize(
    ("kind", "name"), [(mailbox.mbox, "a.mbox"), (mailbox.mbox, "Inbox"), (mailbox.Maildir, "Maildir")]
)
def test_each_message_of_a_box_is_a_document(tmp_path, kind, name):
    for label in "xy":
        (tmp_path / label).mkdir()
        box = kind(tmp_path / label / name)
        for number in range(3):
            box.add(message(f"{label}{number}", "body", cte="base64"))
        box.close()
    expected = [(label, f"{label}{number}\nbody") for label in "xy" for number in range(3)]
    assert sorted(rows_of(tmp_path)) == sorted(rows_of(from_={x: tmp_path / x / name for x in "xy"})) == expected
    assert sorted(texts_of(tmp_path / "x" / name)) == [text for _, text in expected[:3]]


def test_a_line_of_a_body_that_starts_with_from_starts_no_message(saved):
    assert texts_of(saved("From a Mon Jan  1 00:00:00 2024\nSubject: Hi\n\none\n\nFrom here\non\n", "a.mbox")) == [
        "Hi\none\n\nFrom here\non"
    ]


def test_a_usenet_post_stays_whole_unless_it_is_called_mail(tmp_path):
    plant(tmp_path, {"a/1": (post := "From: x\nSubject: Hi\n\nbody")})
    assert (rows_of(tmp_path), rows_of(tmp_path, format="mail")) == ([("a", post)], [("a", "Hi\nbody")])


def shown(saved, markup):
    return texts_of(saved(bytes(message("", markup, subtype="html")), "a.eml"))[0]


def test_the_last_alternative_is_the_one_that_is_shown(saved):
    mail = message("Hi", "See the HTML version.")
    mail.add_alternative("<p>You won a cash prize.</p>", subtype="html")
    assert texts_of(saved(bytes(mail), "a.eml")) == ["Hi\nYou won a cash prize."]


@pytest.mark.parametrize(
    "hidden",
    [
        '<div style="display:none">see <b>you</b> at lunch</div>',
        '<span style="color:red; DISPLAY : None !important"><b>see you</span>',
        "<p hidden>see you",
        '<p style="visibility:hidden">see <i>you</i>',
        '<font style="font-size:0px">see you</font>',
        '<p style="opacity:0.0">see you',
        "<!-- see you -->",
    ],
)
def test_hidden_text_is_not_read(saved, hidden):
    assert shown(saved, f"<p>Claim your</p>{hidden}<p>prize</p>") == "Claim your\nprize"


def test_text_that_only_seems_hidden_is_read(saved):
    markup = '<div style="font-size:0">no<p style="font-size:0.9em; opacity:0.5">one</p></div><b>t<x></x>w<!---->o'
    assert shown(saved, markup) == "one\ntwo"


def test_no_text_is_lost_from_deep_or_tangled_html(saved):
    assert shown(saved, "<div>a" * 30_000).split() == ["a"] * 30_000
    tangled = "<p>" + "".join(f"<b id={number}>" for number in range(4000)) + "</p><p>a" * 4000
    assert shown(saved, tangled).split() == ["a"] * 4000


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ("שלום", "iso8859-8", "iso-8859-8-i"),
        ("สวัสดี", "cp874", "windows-874"),
        ("①返金", "cp932", "x-sjis"),
        ("朱镕基", "gbk", "gb2312"),
        ("“cœur” €", "cp1252", "iso-8859-1"),
        ("환불", "iso2022_kr", "iso-2022-kr"),
    ],
)
def test_charsets_go_by_the_names_that_mail_programs_know(saved, text, codec, label):
    data = text.encode(codec)
    word = b"=?%b?B?%b?=" % (label.encode(), base64.b64encode(data))
    named = b"Content-Type: text/plain; charset=%b\n" % label.encode()
    html = b"Subject: %b\nContent-Type: text/html\n\n" % word
    for content in (
        b"Subject: %b\n%b\n%b" % (word, named, data),
        b"Subject: %b\n%bContent-Transfer-Encoding: base64 \n\n%b" % (word, named, base64.b64encode(data)),
        html + b"<meta charset=%b>%b" % (label.encode(), data),
        html + b'<meta http-equiv=Content-Type content="text/html; charset=%b">%b' % (label.encode(), data),
    ):
        assert texts_of(saved(content, "a.eml")) == [f"{text}\n{text}"]


def test_a_raw_subject_is_in_the_charset_of_its_body(saved):
    content = "Subject: Привет\nContent-Type: text/plain; charset=koi8-r\n\nмир".encode("koi8-r")
    assert texts_of(saved(content, "a.eml")) == ["Привет\nмир"]


def test_mail_that_cannot_be_decoded_is_counted(cli):
    (cli.folder / "a.eml").write_bytes(b"Subject: Hi\n\nsp\xe4t")
    corpus = howdah.read(cli.folder / "a.eml")
    howdah.load(cli.folder / "base.howdah").predict(corpus)
    assert corpus.tally.notes == {"mails with text that could not be decoded": 1}


def test_a_body_that_looks_like_an_envelope_and_envelopes_from_an_earlier_box(saved):
    envelope = "From a Mon Jan  1 00:00:00 2024\n"
    body = "hello\n\nFrom my side\nNote: the refund is late\n\nFrom 9:00 on\nNote: closed"
    assert texts_of(saved(f"{envelope}Subject: Hi\n\n{body}\n", "a.mbox")) == [f"Hi\n{body}"]
    moved = f"{envelope}>From - Tue Jan  2 00:00:00 2024\nSubject: Hi\n\none\n\n"
    assert texts_of(saved(moved * 3, "Inbox")) == ["Hi\none"] * 3
    assert texts_of(saved("From a\nSubject: Hi\n\none\n\n" * 2, "b.mbox")) == ["Hi\none"] * 2


def test_the_indexes_of_mail_programs_are_passed_over(tmp_path):
    mail = "Subject: Hi\n\none\ttwo\n"
    plant(tmp_path / "dovecot", {"cur/a:2,S": mail, "new/b": mail, "dovecot-uidlist": "3 V1", "dovecot.index.log": "x"})
    box = f"From a Mon Jan  1 00:00:00 2024\n{mail}\n" * 2
    plant(tmp_path / "Junk.mbox", {"mbox": box, "table_of_contents": "x"})
    for name in ("dovecot", "Junk.mbox"):
        assert texts_of(tmp_path / name) == ["Hi\none\ttwo"] * 2
        assert rows_of(from_={"x": tmp_path / name}) == [("x", "Hi\none\ttwo")] * 2


def test_a_message_on_standard_input_gets_one_answer(cli):
    assert (
        len(cli("predict", "base.howdah", input=message("refund", "my card\nwas charged").as_string()).splitlines())
        == 1
    )


def test_real_mail(data, tmp_path):
    with tarfile.open(data / "mail.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    train, test = (howdah.read(tmp_path / "mail" / part) for part in ("train", "test"))
    model = howdah.train(train)
    result = model.evaluate(test)
    assert model.documents + result.documents == 6046
    assert result.accuracy > 0.98
    assert 0 < test.tally.notes["mails with text that could not be decoded"] < 100


def posts(root, start):
    """Only a header tells their labels."""
    return plant(root, {f"{x}/{n}": f"{start}List: {x}\nSubject: note\n\nword{n}" for x in "ab" for n in range(3)})


def test_a_model_of_raw_mail_goes_on_reading_it_raw(tmp_path):
    folder = posts(tmp_path / "mail", "Received: by host\n")
    howdah.train(howdah.read(folder, format="folders")).save(tmp_path / "m")
    model = howdah.load(tmp_path / "m")
    assert model.evaluate(howdah.read(folder)).accuracy == 1
    assert model.predict(howdah.read(folder / "b/1")) == ["b"]
    envelope = "From x Mon Jan  1 00:00:00 2024\n"
    (tmp_path / "in.mbox").write_text("".join(f"{envelope}{(folder / x / '0').read_text()}\n\n" for x in "ba"))
    assert model.predict(howdah.read(tmp_path / "in.mbox")) == ["b", "a"]
    apple = plant(tmp_path / "A.mbox", {"mbox": (tmp_path / "in.mbox").read_text(), "table_of_contents": ""})
    assert model.predict(howdah.read(apple)) == ["b", "a"]
    assert model.evaluate(howdah.read(folder, format="mail")).accuracy < 1  # a flag comes first
    assert model.forget(howdah.read(from_={"a": folder / "a/0"})).summary()["documents"] == 5
    assert "It reads mail as it is written, with its headers." in model.describe()


def test_a_model_of_posts_that_were_read_as_mail_goes_on_decoding_them(tmp_path):
    model = howdah.train(howdah.read(posts(tmp_path, ""), format="mail"))
    assert model.update(howdah.read(tmp_path)).revision.already_learned == 6


@pytest.mark.parametrize("inside", ["a/0", "a"])
def test_mail_has_no_columns(tmp_path, saved, inside):
    path = posts(tmp_path / "mail", "Received: by host\n") / inside
    with pytest.raises(howdah.HowdahError, match=r"no column 'Subject'\. Leave out --text-column"):
        texts_of(path, text_column="Subject")
    assert texts_of(path)[0] == "note\nword0"
    assert texts_of(saved("Subject,Body\none,two\n"), path, text_column="Subject")[:2] == ["one", "note\nword0"]


@pytest.mark.parametrize(
    ("style", "is_seen"),
    [("max-height:0px;overflow:hidden", False), ("height:0", True), ("display:none;display:block", True)],
)
def test_a_box_without_height_hides_and_the_last_declaration_counts(saved, style, is_seen):
    path = saved(bytes(message("Hi", f'<div style="{style}">inside</div>', subtype="html")), "a.eml")
    assert texts_of(path) == ["Hi\ninside" if is_seen else "Hi"]
