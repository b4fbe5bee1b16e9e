//! Decides whether a clause is worth remembering: pleasantries, reactions and guesses are not.

use crate::clause::{Clause, Mood};
use crate::entity::{head_of, phrase_end};
use crate::lexicon::*;
use crate::token::Token;
use crate::verb::{Tense, Verb};

fn lemma_class(token: &Token) -> Class {
    if token.name { token.class } else { token.class | LEXICON.class(token.lemma) }
}

/// A word that someone could later ask about.
fn informs(token: &Token) -> bool {
    let empty = [
        "get", "go", "come", "make", "take", "put", "keep", "give", "bring", "seem", "happen", "start", "begin",
        "stay", "last",
    ]
    .iter()
    .any(|verb| token.means(verb))
        && !token.name;
    token.is_content()
        && !empty
        && !lemma_class(token).meets(VAGUE | EVALUATIVE | REACTION | PHATIC | INTENT | FILLER | CURRENT | CHATTY)
        || token.quoted
}

/// A name, number or date.
fn is_specific(token: &Token) -> bool {
    token.name && !token.has(PUNCTUATION)
        || token.code
        || token.is_place()
        || token.has(NUMBER | WEEKDAY | MONTH) && !token.is_any(["one", "first"])
        || token.is_any(["yesterday", "tomorrow", "ago"])
}

/// The words of a statement, less anyone it only addresses ("…, Mel!").
pub(crate) fn without_vocative(words: &[Token]) -> &[Token] {
    match words {
        [rest @ .., comma, last]
            if comma.is(",")
                && (last.name
                    && !last.is_place()
                    && !last.has(TIME)
                    && !rest
                        .last()
                        .is_some_and(|before| before.name || before.has(PERSON | VAGUE) || before.is("name"))
                    && rest.iter().all(|token| !token.is(","))
                    && !rest.iter().any(|token| token.has(POSSESSIVE | INDEFINITE | PREPOSITION))
                    || last.has(FILLER) && !last.has(ADDITIVE)) =>
        {
            rest
        }
        _ => words,
    }
}

/// `words` are those of the whole statement, of which `clause` is the main one. Where it is part of a conversation,
/// remarks about things in general are passed over.
pub(crate) fn is_worth_keeping(
    tokens: &[Token],
    clause: &Clause,
    words: &[Token],
    speaks: bool,
    conversation: bool,
) -> bool {
    let Some(verb) = clause.verb.filter(|_| clause.mood == Mood::Statement) else {
        return clause.mood == Mood::Fragment && fragment(words, conversation);
    };
    let own = &tokens[clause.body..clause.range.end];
    let predicate = &tokens[verb.main + 1..clause.range.end];
    let wishes = tokens[verb.finite].is("would")
        && (["love", "like", "prefer"].iter().any(|lemma| tokens[verb.main].means(lemma))
            || tokens[verb.finite..verb.main].iter().any(|token| token.is("rather")))
        && !own.iter().any(|token| token.has(CONDITION));
    let doubted =
        tokens[clause.range.start..(verb.main + 2).min(clause.range.end)].iter().any(|token| token.has(DOUBT));
    let obliges = tokens[verb.finite].is_any(["must", "should"]) && !conversation && !speaks;
    if verb.unreal && !wishes && !obliges || doubted {
        return false;
    }
    let specific = without_vocative(words).iter().skip(1).any(is_specific);
    if own.iter().any(|token| token.has(ADDRESSEE))
        && !(specific && speaks && verb.tense == Tense::Past)
        && own.iter().take_while(|token| !token.has(ADDRESSEE)).filter(|token| informs(token)).count() < 3
    {
        return false;
    }
    if clause.has_unnamed_agent(tokens) {
        specific || predicate.first().is_some_and(|object| object.is_any(["me", "us"]))
    } else if speaks {
        about_speaker(tokens, verb, predicate, words, specific)
    } else {
        about_another(tokens, clause, verb, words, specific, conversation)
    }
}

fn about_speaker(tokens: &[Token], verb: Verb, predicate: &[Token], words: &[Token], specific: bool) -> bool {
    let main = &tokens[verb.main];
    let class = lemma_class(main);
    let informative = words.iter().filter(|token| informs(token) && token.span.start > main.span.start).count();
    let mut rest = predicate.iter().filter(|token| !token.has(ADVERB | NEGATION));
    let (first, second) = (rest.next(), rest.next());
    let infinitive = second.filter(|_| first.is_some_and(|first| first.is("to")));
    let mine = predicate.iter().any(|token| token.has(SPEAKER));
    let skill = first.is_some_and(|first| first.is("how"))
        && second.is_some_and(|second| second.is("to"))
        && (!verb.negated || predicate.len() <= 4 && !predicate.iter().any(|token| token.has(POINTER | PRONOUN)))
        && (main.means("know") || main.means("learn"));
    let hopes =
        (main.means("hope") || main.means("promise") && verb.happened()) && infinitive.is_some() && informative > 1;
    let awaits = main.means("wait") && verb.progressive && first.is_some_and(|first| first.is_any(["for", "on"]));
    // In lower case a name shows only by being a thing of some kind, or no word that we know.
    let is_subject_matter = first.is_some_and(|first| {
        first.kind.is_some()
            || first.class == Class::default()
                && first.form == Form::None
                && second.is_none_or(|next| next.has(PUNCTUATION | COORDINATOR))
    });
    let corrects = main.is("meant") && predicate.iter().any(|token| token.is("not"));
    let considers = main.means("think") && verb.progressive && first.is_some_and(|first| first.is_any(["of", "about"]));
    let perceives = (main.means("see") || main.means("hear") && specific)
        && first.is_some_and(|first| first.name || first.has(POSSESSIVE | INDEFINITE | NUMBER) || first.is("the"))
        || (main.means("know") || main.means("appreciate")) && specific && !verb.negated
        || main.means("know") && is_subject_matter
        || main.means("believe")
            && first.is_some_and(|first| first.is("in"))
            && informative > 0
            && predicate.len() <= 4;
    let vouches =
        (main.means("think") || main.means("believe") || main.means("tell")) && (mine || specific) && informative > 1;
    if class.meets(PHATIC) && !considers && !corrects && !hopes && !awaits && !skill && !perceives && !vouches
        || infinitive.is_some_and(|verb| {
            lemma_class(verb).meets(PHATIC) && !verb.is("see")
                || verb.is_any(["make", "check", "confirm", "clarify"]) && !specific
        })
    {
        return false;
    }
    let object = predicate
        .iter()
        .position(|token| token.is_content() && !lemma_class(token).meets(LIGHT) && !token.is_any(["find", "like"]));
    let object = object
        .and_then(|at| head_of(predicate, at..phrase_end(predicate, at..predicate.len())))
        .map(|at| &predicate[at]);
    let asks_for_help = (class.meets(INTENT)
        || main.is_any(["like", "love", "have"]) && (verb.unreal || main.is("have")))
        && object.is_some_and(|object| object.has(VAGUE));
    let reacts = main.has(BE) && first.is_some_and(|first| first.has(REACTION) || first.is("wondering"))
        || main.means("wait") && !awaits;
    let trails = predicate.len() <= 3 && predicate.last().is_some_and(|last| last.has(POINTER) || last.is("to"));
    let pointer = first.is_some_and(|first| {
        first.has(POINTER | QUESTION)
            && !second.is_some_and(|second| second.has(TIME))
            && (first.is_any(["it", "them", "how", "what"]) || predicate.len() <= 4)
    });
    let points = trails || pointer && !skill;
    match () {
        _ if asks_for_help => mine && informative > 1,
        _ if reacts => {
            informative > 2 && (mine || specific)
                || first.is_some_and(|first| first.is("proud")) && mine && informative > 0
                || informative > 0 && specific
        }
        _ if verb.tense == Tense::Future => {
            informative > 1 && (specific || informative > 2 && !class.meets(CHATTY | LIGHT))
                || informative > 0 && (specific || informs(main) && tokens[verb.finite].has(BE))
        }
        _ if (verb.ended || verb.begun)
            && !predicate.iter().any(Token::is_content)
            && !predicate.iter().any(|token| token.has(PRONOUN)) =>
        {
            true
        }
        _ if main.has(BE)
            && first.is_some_and(|first| first.is("better"))
            && second.is_none_or(|next| next.has(PUNCTUATION)) =>
        {
            true
        }
        _ if points => informative > 1 || specific,
        _ => {
            informative > 0
                || informs(main)
                    && predicate.iter().all(|token| {
                        !token.has(PRONOUN | POINTER | VAGUE | CHATTY | EVALUATIVE)
                            || token.is("myself") && predicate[0].has(PREPOSITION)
                    })
        }
    }
}

fn about_another(
    tokens: &[Token],
    clause: &Clause,
    verb: Verb,
    words: &[Token],
    specific: bool,
    conversation: bool,
) -> bool {
    let subject = &tokens[clause.subject.clone()];
    let Some(first) = subject.first() else { return words.iter().any(informs) };
    let main = &tokens[verb.main];
    let predicate = &tokens[verb.main + 1..clause.range.end];
    let mine = words.iter().any(|token| token.has(SPEAKER));
    let informative = words.iter().filter(|token| informs(token)).count();
    let Some(head) = head_of(tokens, clause.subject.clone()).map(|at| &tokens[at]) else {
        // "It's my birthday tomorrow", "There are 40 desks in the office".
        return match () {
            _ if first.is("there") && !conversation => informative > 2 || specific && informative > 1,
            _ => first.is_any(["it", "there"]) && mine && specific && informative > 1,
        };
    };
    let impression = ["sound", "look", "seem"].iter().any(|lemma| main.means(lemma)) && !verb.progressive;
    let praises = predicate.iter().filter(|token| token.is_content()).take(3).any(|token| token.has(EVALUATIVE))
        && !predicate.iter().any(|token| token.has(NUMBER));
    let settles = predicate.iter().any(|token| token.is_any(["gone", "over", "off"]) || LEXICON.is_state(token.word));
    let owned = first.has(SPEAKER);
    let demonstrative = first.has(POINTER) || first.has(ADDRESSEE);
    let general = first.form == Form::Gerund
        || first.has(INDEFINITE)
        || head.has(ABSTRACT | VAGUE) && !head.has(ATTRIBUTE)
        || head.plural && !first.has(DETERMINER | POSSESSIVE) && main.form != Form::Third
        || tokens[verb.finite].is("can");
    let proper = subject.iter().any(|token| token.name)
        || !first.has(DETERMINER | POSSESSIVE) && !general && !first.has(PRONOUN);
    match () {
        _ if informative == 0 || impression && !owned => false,
        _ if mine && verb.negated && words.iter().any(|token| token.has(CEASED | CHANGE)) && !demonstrative => true,
        _ if demonstrative => specific && informative > 1 && !praises,
        _ if owned => {
            informative > 1
                || specific
                || settles
                || verb.negated
                || verb.ended
                || verb.happened() && !main.has(BE) && informs(head)
        }
        _ if praises && (conversation || informative < 2) => {
            specific && (mine || informative > 2) || proper && informative > 2
        }
        _ if general && conversation => (mine || specific) && informative > 2,
        _ => informative > 1 || specific || proper || settles,
    }
}

/// Words with no verb that we know: another language, a label and its value, or an exclamation.
fn fragment(words: &[Token], conversation: bool) -> bool {
    let words = without_vocative(words);
    let content = words.iter().filter(|token| informs(token)).count();
    let chatter = words.iter().any(|token| {
        token.has(ADDRESSEE | EVALUATIVE | REACTION | FILLER | POINTER | CHATTY) && !token.has(ADVERB | COORDINATOR)
    });
    let unspaced = words.iter().any(|token| token.span.len() >= 12 && token.unspaced);
    let labelled = words
        .iter()
        .rposition(|token| token.is_any([":", "="]))
        .is_some_and(|colon| colon > 0 && colon + 1 < words.len());
    let specific = words.iter().skip(1).any(is_specific) || words.first().is_some_and(|first| first.code);
    let state = words.iter().any(|token| token.has(CHANGE | CEASED)) && content > 0
        || words.iter().any(|token| token.is("allergic"));
    let english = words.iter().any(|token| !token.is_content() && !token.has(PUNCTUATION) && token.span.len() > 2);
    unspaced
        || !chatter
            && (labelled
                || state
                || content > 2 && !(conversation && english)
                || content > 1 && (specific || words.iter().any(|token| token.has(SPEAKER))))
}

/// Whether a sentence has as many function words of other languages as of English.
pub(crate) fn is_foreign(tokens: &[Token]) -> bool {
    let foreign = tokens.iter().filter(|token| token.has(FOREIGN)).count();
    let english = tokens.iter().filter(|token| {
        !token.is_content()
            && !token.has(PUNCTUATION | FOREIGN)
            && !token.is_any(["a", "in", "me", "no", "am", "an", "so", "was", "will", "i", "do", "as", "on", "is"])
            || token.form != Form::None && LEXICON.class(token.lemma).meets(VERB)
    });
    foreign > english.count()
        && tokens.iter().filter(|token| !token.has(PUNCTUATION)).count() > 2
        && !tokens.windows(2).any(|pair| pair[0].is("i") && pair[1].is_auxiliary())
}
