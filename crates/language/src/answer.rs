//! Completes a short answer from the question before it: "Where do you live?" "Leeds."

use memory_text::sentences;

use crate::clause::{Mood, clauses};
use crate::lexicon::*;
use crate::token::{Token, tokenize};

const MAX_ANSWER: usize = 8;
const LONGEST_ANSWER: usize = 120;

/// The answer as a sentence in the first person, if `text` is a bare reply to the question that ends `asked`.
pub fn complete_answer(asked: &str, text: &str) -> Option<String> {
    let answer = &tokenize(text, 0..Some(text.len()).filter(|&length| length <= LONGEST_ANSWER)?);
    let asked = &asked[asked.ceil_char_boundary(asked.len().saturating_sub(400))..];
    let mut question = tokenize(asked, sentences(asked).pop()?);
    if !question.last()?.is("?") {
        return None;
    }
    let start = clauses(&mut question).iter().find(|clause| clause.mood == Mood::Question)?.body;
    let question = question.get(start..question.len() - 1)?;
    let said = |tokens: &[Token]| {
        let words = tokens.iter().filter(|token| !token.is_any(["still", "ever", "any"])).map(|token| {
            match &asked[token.span.clone()] {
                _ if token.is("your") => "my",
                word => word,
            }
        });
        words.collect::<Vec<_>>().join(" ")
    };
    let words: Vec<&Token> = answer.iter().filter(|token| !token.has(PUNCTUATION) || token.quoted).collect();
    if words.len() > MAX_ANSWER
        || question.len() > 12
        || question.iter().any(|token| token.is_any([",", "or", "me", "i", "that", "it", "this"]))
    {
        return None;
    }
    if let [verb, you, rest @ ..] = question
        && verb.is_auxiliary()
        && you.is("you")
    {
        let negation = match words.first()? {
            word if word.has(ASSENT) => "",
            word if word.has(DISSENT | NEGATION) => " not",
            _ => return None,
        };
        let bare = words.iter().all(|token| !token.is_content() || token.has(FILLER))
            && !rest.iter().any(|token| LEXICON.class(token.lemma).meets(INTENT | PHATIC | REACTION | VAGUE));
        let verb = match () {
            _ if verb.is("are") => " am",
            _ if verb.is("do") && negation.is_empty() => "",
            _ if verb.is("do") => " do",
            _ => return None,
        };
        return bare.then(|| format!("I{verb}{negation} {}.", said(rest)));
    }
    let first = answer.iter().position(|token| token.quoted || !token.has(PUNCTUATION | FILLER | POINTER | BE))?;
    let value =
        &answer[first..=answer.iter().rposition(|token| token.quoted || !token.has(PUNCTUATION | FILLER))?.max(first)];
    if value.iter().any(|token| {
        token.has(SUBJECT | ADDRESSEE | NEGATION | EVALUATIVE | DOUBT | REACTION | QUESTION)
            || token.is_auxiliary()
            || token.is_any(["nothing", "nowhere", "none", "idea", "dunno"])
    }) || answer.last()?.is("?")
    {
        return None;
    }
    let led = value[0].has(PREPOSITION);
    let value = &text[value[0].span.start..value[value.len() - 1].span.end];
    let asks = question.first()?;
    let verb = question.iter().position(Token::is_auxiliary).filter(|_| asks.has(QUESTION))?;
    let (focus, rest) = (&question[1..verb], &question[verb + 1..]);
    let rest_said = said(rest.get(1..)?);
    let preposition = match () {
        _ if led || rest.last()?.has(PREPOSITION) => "",
        _ if asks.is("where") && rest.iter().any(|token| token.is_any(["work", "study"])) => "at ",
        _ if asks.is("where") => "in ",
        _ => "",
    };
    match rest.first()? {
        your if your.is("your") && question[verb].has(BE) && !asks.is_any(["how", "why"]) => {
            Some(format!("My {rest_said} is {preposition}{value}."))
        }
        you if !you.is("you") || asks.is("why") => None,
        _ if asks.is("how") && focus.first().is_some_and(|word| word.is("old")) => Some(format!("I am {value}.")),
        _ if asks.is("how") && focus.first().is_some_and(|word| word.is("many")) => {
            Some(format!("I {rest_said} {value} {}.", said(&focus[1..])))
        }
        _ if asks.is("how") => None,
        _ if question[verb].is("are") => Some(format!("I am {rest_said} {preposition}{value}.")),
        _ if !question[verb].is("do") => None,
        _ if rest.get(1)?.is("do") => Some(format!("I work as {value}.")),
        _ => Some(format!("I {rest_said} {preposition}{value}.")),
    }
}
