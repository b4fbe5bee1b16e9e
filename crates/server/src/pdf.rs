//! The text layer of a PDF.

use pdf_extract::{Document, Object, ObjectId, OutputError, PlainTextOutput};

pub fn text(bytes: &[u8]) -> Result<String, OutputError> {
    let mut document = Document::load_mem(bytes)?;
    if document.is_encrypted() {
        document.decrypt("")?;
    }
    let mut elsewhere = Vec::new();
    document.objects.values_mut().for_each(|object| mend_fonts(object, &mut elsewhere));
    for id in elsewhere {
        document.objects.get_mut(&id).into_iter().for_each(spell_out);
    }
    let mut text = String::new();
    pdf_extract::output_doc(&document, &mut PlainTextOutput::new(&mut text))?;
    Ok(text)
}

/// The library misreads a range among a font's widths, as browsers write them, and then puts spaces inside words.
/// Lists of widths that are objects of their own are left in `elsewhere`.
fn mend_fonts(object: &mut Object, elsewhere: &mut Vec<ObjectId>) {
    match object {
        Object::Dictionary(font) if font.has(b"CIDSystemInfo") => match font.get_mut(b"W") {
            Ok(Object::Reference(id)) => elsewhere.push(*id),
            widths => widths.into_iter().for_each(spell_out),
        },
        Object::Dictionary(fields) => fields.iter_mut().for_each(|(_, value)| mend_fonts(value, elsewhere)),
        Object::Array(items) => items.iter_mut().for_each(|item| mend_fonts(item, elsewhere)),
        _ => {}
    }
}

/// Turns each `first last width` into `first [width width …]`.
fn spell_out(widths: &mut Object) {
    let Object::Array(entries) = widths else { return };
    let (mut rest, mut spelt) = (entries.as_slice(), Vec::new());
    while let [first, second, after @ ..] = rest {
        let count = first.as_i64().ok().zip(second.as_i64().ok()).map(|(first, last)| last.saturating_sub(first));
        let (own, after) = match (count.and_then(|count| u16::try_from(count).ok()), after) {
            (Some(count), [width, after @ ..]) => (Object::Array(vec![width.clone(); usize::from(count) + 1]), after),
            _ => (second.clone(), after),
        };
        spelt.extend([first.clone(), own]);
        rest = after;
    }
    *entries = spelt;
}
