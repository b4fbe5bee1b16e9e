//! Running totals, wherever they stand in a sentence: "I've tried 3 of her recipes so far, and they're all amazing".

use crate::claim::Claim;
use crate::clause::{Clause, Mood};
use crate::lexicon::*;
use crate::predicate::tells;
use crate::token::Token;
use crate::verb::Tense;
use crate::word::{Word, Words};

#[derive(Clone, Debug)]
pub(crate) struct Tally {
    /// What is counted.
    pub noun: Word,
    amount: u32,
    /// It counts time or uses another unit, so that only the other words say of what.
    measured: bool,
    /// "so far", "already", "now".
    running: bool,
    perfect: bool,
    verb: Word,
    /// The other words of its clause, and of the whole sentence.
    near: Words,
    words: Words,
    names: Words,
}

impl Tally {
    /// The first count that the speaker gives of how things stand.
    pub fn read(tokens: &[Token], clauses: &[Clause], speaker: &Words) -> Option<Tally> {
        let mine = |token: &Token| token.has(SPEAKER) || speaker.has(token.word) || token.means("user");
        let telling = |tokens: &[Token]| -> Words {
            let idle = NUMBER | ORDINAL | TIME | LIGHT | EVALUATIVE | APPROXIMATE | PARTICLE;
            let tells = |token: &&Token| tells(token) && !mine(token) && !token.has(idle);
            tokens.iter().filter(tells).map(|token| token.stem).collect()
        };
        clauses.iter().filter(|clause| clause.mood == Mood::Statement).find_map(|clause| {
            let verb = clause.verb.filter(|verb| !verb.unreal && !verb.negated && !verb.ended)?;
            let main = &tokens[verb.main];
            let rest = tokens.get(verb.main + 1..clause.range.end)?;
            let at = rest.iter().position(|token| token.has(NUMBER) && !token.is_year && !token.is_clock)?;
            let amount = rest[at].amount.filter(|_| !rest[at].is_date && !rest[at].quoted)?;
            let ordinal = rest[at].has(ORDINAL);
            let phrase = || rest[at + 1..].iter().take(5).take_while(|t| tells(t) || t.is("of") || t.has(GENITIVE));
            let noun = phrase().find(|token| ordinal || token.plural && !token.name)?;
            let said = &tokens[clause.range.clone()];
            let since = tokens.get(clause.range.end).is_some_and(|next| next.is("since"));
            let running = since || said.iter().any(|t| t.is_any(["so_far", "already", "now", "currently", "since"]));
            let stands = match verb.tense {
                Tense::Perfect => true,
                Tense::Present => !verb.progressive || running,
                Tense::Past => ordinal && running,
                Tense::Future => false,
            };
            let partial = at > 0
                && rest[at - 1].is_any(["last", "past", "next", "first", "another", "the", "in", "to"])
                || rest.iter().any(|token| token.is_any(["ago", "today", "yesterday", "this_week", "this_month"]));
            let owned = tokens[clause.subject.clone()].iter().any(mine) || clause.subject.is_empty();
            let meant = LEXICON.class(main.lemma).meets(INTENT | PHATIC) && !(main.means("try") && verb.happened());
            (stands && owned && !partial && !meant && !clause.is_conditional(tokens)).then(|| Tally {
                noun: noun.stem,
                amount,
                measured: noun.dimension.is_some() || noun.has(TIME),
                running: running || verb.tense == Tense::Perfect,
                perfect: verb.tense == Tense::Perfect,
                verb: main.stem,
                near: telling(said).iter().filter(|&word| word != noun.stem && word != main.stem).collect(),
                words: telling(tokens).iter().filter(|&word| word != noun.stem && word != main.stem).collect(),
                names: said.iter().filter(|t| t.name && tells(t) && !t.has(TIME) && !mine(t)).map(|t| t.stem).collect(),
            })
        })
    }
}

/// A later, larger count of the same things.
pub(crate) fn recounts(older: &Claim, newer: &Claim) -> Option<&'static str> {
    let (old, new) = (older.tally.as_ref()?, newer.tally.as_ref()?);
    let shared = old.words.shared(&new.words);
    let same_verb = old.verb == new.verb;
    let covered = |a: &Tally, b: &Tally| !a.near.is_empty() && a.near.shared(&b.words) * 3 >= a.near.len() * 2;
    let rivals = !old.names.within(&new.words) && !new.names.within(&old.words);
    let other_period = older.period.zip(newer.period).is_some_and(|(old, new)| old.end <= new.start);
    let needed = if same_verb && !old.measured { 1 } else { 2 };
    (old.noun == new.noun
        && new.amount > old.amount
        && new.running
        && older.said_at < newer.said_at
        && older.subject.same(&newer.subject)
        && (same_verb || old.perfect)
        && shared >= needed
        && (covered(old, new) || covered(new, old) && shared > needed)
        && !rivals
        && !other_period)
        .then_some("the quantity has changed")
}
