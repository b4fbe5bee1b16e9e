//! A mail as `.eml`, or a mailbox of them as `.mbox`. Each names its own encodings.

use mail_parser::MessageParser;
use mail_parser::mailbox::mbox::MessageIterator;
use memory_input::layout::html_as_text;
use serde_json::json;

use crate::Problem;
use crate::collect::Collector;

pub fn read(bytes: &[u8], collector: &mut Collector) -> Result<(), Problem> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if !bytes.starts_with(b"From ") {
        return add(bytes, 1, collector);
    }
    collector.contents.is_partial = true;
    let mut line = 1;
    for mail in MessageIterator::new(bytes).flatten() {
        add(mail.contents(), line, collector)?;
        line += 1 + mail.contents().iter().filter(|byte| **byte == b'\n').count();
    }
    Ok(())
}

fn add(bytes: &[u8], line: usize, collector: &mut Collector) -> Result<(), Problem> {
    let parsed = MessageParser::default().parse(bytes);
    let Some((mail, from)) = parsed.as_ref().and_then(|mail| Some((mail, mail.from()?.first()?))) else {
        return Err(Problem::new("it is not a mail: no header names its sender").at(line));
    };
    let mut parts = Vec::new();
    for part in mail.text_bodies() {
        let Some(text) = part.text_contents() else { continue };
        if text.contains('\u{fffd}') && (part.is_encoding_problem || str::from_utf8(bytes).is_err()) {
            return Err(Problem::new("the mail's text is not in the encoding that its header names").at(line));
        }
        parts.push(if part.is_text_html() { html_as_text(text) } else { text.replace("\r\n", "\n") });
    }
    mail.attachments().for_each(|_| collector.skip("attachment(s) of mails"));
    let subject = mail.subject().map(|subject| format!("[Subject: {}]\n\n", subject.replace(['[', ']'], "")));
    let content = format!("{}{}", subject.unwrap_or_default(), parts.join("\n\n").trim()).replace('\0', "\u{fffd}");
    let id = mail.message_id().filter(|id| !collector.has_document(id));
    if id.is_none() && mail.message_id().is_some() {
        collector.skip("copies of a mail");
        return Ok(());
    }
    let at = mail.date().map(|date| date.to_rfc3339()).filter(|at| memory_time::with_offset(at).is_some());
    let message = json!({"role": "user", "name": from.name().or(from.address()), "content": content, "at": at});
    let fields = json!({"id": id, "at": at, "title": mail.subject(), "messages": [message]});
    collector.add(line, fields.as_object().cloned().unwrap_or_default())
}
