import mailbox
from email.message import EmailMessage

import pytest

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
    mail.add_alternative("<p>the same again</p>", subtype="html")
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
