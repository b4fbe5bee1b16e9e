//! Values that only the words around them show to be secret: "the wifi password is …", `DB_PASS=…`.

use std::ops::Range;

use memory_text::fold;

use crate::cues::{DOOR, spaced};
use crate::lists::{COMMON, KEY, KEY_KIND, LINK, LOGIN, NAMING, NOT_KEY, PASSWORD, SETTING, WALLET};
use crate::span_of;
use crate::value::{could_be_password, is_like_key, is_like_password, is_placeholder};

/// How many pieces after its label a value may stand.
const REACH: usize = 14;
const SEED_WORDS: std::ops::RangeInclusive<usize> = 11..=33;

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Password,
    Key,
    /// "key" alone, which is most often not a credential.
    AnyKey,
    Login,
    Seed,
    Codes,
}

/// What stands between blanks, or on one side of the `=` or `:` after a name, without the punctuation around it.
struct Piece<'a> {
    text: &'a str,
    span: Range<usize>,
    /// Empty for a piece that is too long to be a word.
    folded: String,
}

struct Text<'a> {
    whole: &'a str,
    pieces: Vec<Piece<'a>>,
}

pub(crate) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let text = Text { whole: text, pieces: pieces(text) };
    let labels: Vec<(usize, Label)> = (0..text.pieces.len()).filter_map(|at| Some((at, text.label(at)?))).collect();
    for &(at, label) in &labels {
        match label {
            Label::Password => text.password(at, found),
            Label::Key | Label::AnyKey => text.key(at, label, found),
            Label::Login => text.login(at, found),
            Label::Seed => text.seed(at, found),
            Label::Codes => text.codes(at, found),
        }
    }
    (0..text.pieces.len()).for_each(|at| text.option(at, found));
    in_columns(text.whole, found);
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    const OPENING: [char; 12] = ['"', '\'', '`', '(', '{', '“', '‘', '„', '«', '「', '*', ','];
    const CLOSING: [char; 18] =
        ['"', '\'', '`', ')', '}', '”', '’', '“', '»', '」', '*', '.', ',', ';', ':', '?', '。', '\\'];
    let mut pieces = Vec::new();
    let mut push = |part: &'_ str| {
        let part = part.trim_start_matches(OPENING).trim_end_matches(CLOSING);
        let span = span_of(text, part);
        let folded = if part.len() <= 60 { fold(part.trim_end_matches('!')) } else { String::new() };
        pieces.extend((!part.is_empty()).then(|| Piece { text: &text[span.clone()], span, folded }));
    };
    for mut rest in
        text.split(|c: char| memory_text::is_blank(c) || matches!(c, '，' | '：' | '、' | '是' | 'は' | '는' | '。'))
    {
        // `a=1&b=2`, `Server=x;Password=y` and `{"a":"b","c":"d"}` are several names and values.
        while let Some(at) = rest.find(['=', ':']) {
            let (before, after) = (&rest[..at], &rest[at + 1..]);
            let name = before.rsplit(['&', ';', '?', ',', '/', ':']).next().unwrap_or(before);
            let is_name = name.len() <= 60
                && name
                    .trim_matches(|c: char| !c.is_alphanumeric())
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_-.[]\"'".contains(c));
            if !is_name || after.bytes().all(|byte| byte == b'=') && before.len() > 15 && !after.is_empty() {
                break;
            }
            push(before[..before.len() - name.len()].trim_end_matches('&'));
            push(name);
            rest = after.trim_start_matches(['=', '>']);
            if is_password_name(name) && !rest.contains([';', '&', ',']) {
                break;
            }
        }
        push(rest);
    }
    pieces
}

/// The words of a name in code: `DB_PASSWORD`, `apiKey`, `--client-secret`.
fn parts(name: &str) -> Vec<String> {
    spaced(name).split_whitespace().map(String::from).collect()
}

fn is_password_name(name: &str) -> bool {
    parts(name).last().is_some_and(|last| PASSWORD.contains(last.as_str()) || last == "pass")
}

impl Text<'_> {
    fn word(&self, at: usize) -> &str {
        self.pieces.get(at).map_or("", |piece| &piece.folded)
    }

    /// What stands between a piece and the one before.
    fn gap(&self, at: usize) -> &str {
        let start = at.checked_sub(1).and_then(|before| self.pieces.get(before)).map_or(0, |piece| piece.span.end);
        &self.whole[start..self.pieces.get(at).map_or(self.whole.len(), |piece| piece.span.start)]
    }

    fn is_assigned(&self, at: usize) -> bool {
        self.gap(at).contains(['=', ':', '：', '是', 'は', '는'])
            || matches!(self.word(at.wrapping_sub(1)), "-" | "->" | "→" | "—" | "–")
    }

    fn ends_clause(&self, at: usize) -> bool {
        at + 1 >= self.pieces.len()
            || self.pieces[at].text.ends_with('!')
            || self.gap(at + 1).contains(['.', ',', ';', '\n', '(', ')', '。', '"'])
    }

    fn is_about_wifi(&self, at: usize) -> bool {
        (at.saturating_sub(10)..at)
            .any(|before| ["wifi", "wi-fi", "wlan", "wpa", "wpa2", "wpa3"].contains(&self.word(before)))
    }

    fn is_named(&self, at: usize) -> bool {
        let before =
            self.pieces.get(at.wrapping_sub(1)).map(|piece| parts(&piece.text[..piece.text.floor_char_boundary(60)]));
        before.and_then(|mut parts| parts.pop()).is_some_and(|last| NAMING.contains(last.as_str()))
    }

    fn label(&self, at: usize) -> Option<Label> {
        let piece = self.pieces.get(at).filter(|piece| !piece.folded.is_empty())?;
        let mut words = if piece.folded.bytes().all(|byte| byte.is_ascii_lowercase())
            && !piece.text.chars().skip(1).any(char::is_uppercase)
        {
            vec![piece.folded.clone()]
        } else {
            parts(piece.text)
        };
        words.pop_if(|last| last == "s" || last == "base" || last.len() <= 2 && last.parse::<u8>().is_ok());
        let (last, before) = match &words[..] {
            [.., before, last] => (last.as_str(), before.as_str()),
            [last] => (last.as_str(), self.word(at.wrapping_sub(1))),
            [] => return None,
        };
        let is_compound = || {
            ["password", "passwort", "wachtwoord"].iter().any(|word| last.ends_with(word) && last != "1password")
                || ["密码", "パスワード", "비밀번호"].iter().any(|word| piece.text.ends_with(word))
        };
        let is_setting = SETTING.contains(self.word(at + 1)) && self.gap(at + 1) == " ";
        let is_pass = last == "pass"
            && (words.len() > 1
                || self.is_assigned(at + 1)
                || ["is", "to"].contains(&self.word(at + 1))
                || self.pieces.get(at + 1).is_some_and(|next| is_like_password(next.text)));
        Some(match last {
            _ if is_setting || NOT_KEY.contains(before) && !PASSWORD.contains(last) => return None,
            "passcode" if DOOR.is_in(&spaced(before)) => return None,
            _ if PASSWORD.contains(last) || is_compound() || is_pass => Label::Password,
            "phrase" | "words"
                if ["seed", "recovery", "backup", "secret", "wallet", "twelve", "12", "24"].contains(&before) =>
            {
                Label::Seed
            }
            _ if WALLET.contains(last) => Label::Seed,
            "code" | "codes" if ["recovery", "backup"].contains(&before) => Label::Codes,
            "key" if self.is_about_wifi(at) => Label::Password,
            "sandi" if before == "kata" => Label::Password,
            "key" | "keys" if KEY_KIND.contains(before) || words.len() > 1 => Label::Key,
            "key" | "keys" | "auth" | "sig" | "signature" | "salt" => Label::AnyKey,
            _ if KEY.contains(last) && !LOGIN.contains(last) => Label::Key,
            _ if LOGIN.contains(last) => Label::Login,
            _ => return None,
        })
    }

    /// The pieces after a label that may hold its value: to the end of the sentence, or of the next if it says "It's".
    fn following(&self, label: usize) -> impl Iterator<Item = usize> {
        let goes_on = move |at: &usize| {
            let gap = self.gap(*at);
            let is_break =
                gap.contains(['.', '?', '\n']) && !self.is_assigned(*at) && !LINK.contains(self.word(at - 1));
            !is_break || matches!(self.word(*at), "it's" | "its" | "it" | "new" | "now" | "try" | "use" | "the")
        };
        (label + 1..self.pieces.len().min(label + 1 + REACH)).take_while(goes_on)
    }

    /// All that stands in the quotes that open before a piece.
    fn quoted(&self, at: usize) -> Option<Range<usize>> {
        let start = self.pieces[at].span.start;
        let closing = match self.gap(at).chars().next_back()? {
            mark @ ('"' | '\'' | '`') => mark,
            '“' => '”',
            '‘' => '’',
            '«' => '»',
            _ => return None,
        };
        let length = self.whole[start..self.whole.ceil_char_boundary(start + 120)].find([closing, '\n'])?;
        self.whole[start + length..].starts_with(closing).then_some(start..start + length)
    }

    fn password(&self, label: usize, found: &mut Vec<Range<usize>>) {
        for at in self.following(label) {
            let piece = &self.pieces[at];
            let before = self.word(at - 1);
            let is_stated = ["is", "was", "ist", "lautet", "es", "est", "it's", "its"].contains(&before)
                || at == label + 1
                    && (self.word(label).ends_with("'s") || piece.text.len() >= 6 && is_number(piece.text));
            let is_changed = before == "to"
                && (label.saturating_sub(4)..at)
                    .any(|verb| ["change", "changed", "set", "reset", "updated"].contains(&self.word(verb)));
            let is_value =
                at == label + 1 && self.is_assigned(at) && (!self.gap(at).contains('\n') || self.ends_clause(at));
            let is_adverb =
                ["now", "just", "still", "literally"].contains(&before) && self.word(at.saturating_sub(2)) == "is";
            let is_own = (label + 1..at).all(|between| {
                !self.ends_clause(between - 1) && !["that", "which", "and", "but"].contains(&self.word(between))
            });
            let is_given =
                is_value || (is_stated || is_changed || is_adverb || self.is_assigned(at)) && is_own && at - label <= 7;
            let quoted = self.quoted(at).filter(|_| is_given || at == label + 1 && self.gap(at).starts_with(' '));
            let words = (at..self.pieces.len()).take(8).take_while(|word| {
                let is_uncommon = || self.word(*word).len() >= 3 && !COMMON.contains(self.word(*word));
                could_be_password(self.pieces[*word].text)
                    || *word > at && (is_number(self.word(*word)) || is_uncommon())
                    || self.word(label) == "passphrase" && is_uncommon()
            });
            let is_phrase = |last: &usize| *last >= at + 3 || *last == at + 2 && self.word(label) == "passphrase";
            let last = words.clone().find(|word| self.ends_clause(*word)).or(words.last().filter(is_phrase));
            let is_code = self.gap(at).contains('=')
                && self.gap(at) != "="
                && !self.whole[piece.span.end..].starts_with(['\n', '\r'])
                || piece.text.contains(['.', '(', '[']) && !piece.text.contains(char::is_numeric);
            if let Some(span) = quoted.filter(|span| {
                span.len() >= 3
                    && !is_placeholder(&self.whole[span.clone()])
                    && !COMMON.contains(fold(&self.whole[span.clone()]).as_str())
            }) {
                found.push(span);
            } else if is_like_password(piece.text)
                && (!self.is_named(at) || is_value || at == label + 2 && self.word(label) == "salasana")
            {
                found.push(piece.span.clone());
            } else if let Some(last) = last.filter(|last| is_given && !is_code && (*last == at || last - at >= 2)) {
                found.push(piece.span.start..self.pieces[last].span.end);
            } else if is_given && !is_code && could_be_password(piece.text) && is_odd(piece.text) {
                found.push(piece.span.clone());
            }
        }
        // "Tr0ub4dor is my password", "use Tr0ub4dor as the password".
        let link =
            (label.saturating_sub(5)..label).rev().find(|at| matches!(self.word(*at), "is" | "as" | "was" | "for"));
        let value = link.and_then(|link| self.pieces.get(link.checked_sub(1)?));
        // "Is Tr0ub4dor a good password?"
        let asked = link.filter(|link| self.word(*link) == "is" && link + 2 < label).map(|link| &self.pieces[link + 1]);
        let values = value.into_iter().chain(asked).filter(|value| is_like_password(value.text));
        found.extend(values.map(|value| value.span.clone()));
    }

    fn key(&self, label: usize, kind: Label, found: &mut Vec<Range<usize>>) {
        let (mut is_next, reach) = (true, if kind == Label::Key { REACH } else { 6 });
        for at in self.following(label).take(reach) {
            let value = self.pieces[at].text;
            let is_assigned = at == label + 1 && self.is_assigned(at);
            let is_setting =
                is_assigned && kind == Label::Key && (self.gap(at) == "=" || self.pieces[label].text.contains('_'));
            let is_stated = is_next && kind == Label::Key && (is_assigned || self.word(at - 1) == "is");
            let is_secret = is_like_key(value) && (is_assigned || !self.is_named(at))
                || (is_setting || is_stated) && value.len() >= 8 && is_like_password(value)
                || is_setting
                    && value.len() >= 16
                    && value.bytes().filter(u8::is_ascii_uppercase).count() * 3 > value.len()
                    && value.contains(char::is_lowercase)
                    && value.chars().all(char::is_alphabetic)
                || is_setting
                    && value.len() >= 8
                    && could_be_password(value)
                    && !value.contains(['.', '['])
                    && !value.contains(char::is_uppercase)
                    && (self.gap(at) == "=" || self.quoted(at).is_some());
            found.extend(is_secret.then(|| self.pieces[at].span.clone()));
            is_next &= !self.ends_clause(at) && at - label < 6;
        }
        let link = (label.saturating_sub(6)..label).rev().find(|at| matches!(self.word(*at), "is" | "as" | "that's"));
        let value = link.and_then(|link| self.pieces.get(link.checked_sub(1)?));
        found.extend(value.filter(|value| is_like_key(value.text)).map(|value| value.span.clone()));
    }

    /// "log in with admin / S3cret!", "creds are admin:S3cret!".
    fn login(&self, label: usize, found: &mut Vec<Range<usize>>) {
        let is_noun = self.word(label).starts_with("cred");
        for at in self.following(label).filter(|at| *at > label + 1 || is_noun || self.pieces[*at].text.contains('/')) {
            let piece = &self.pieces[at];
            let (user, password) = piece.text.split_once('/').unwrap_or(("", piece.text));
            let is_paired =
                !user.is_empty() || self.gap(at) == ":" || matches!(self.word(at - 1), "/" | "and" | "with" | "using");
            let is_strong = password.contains(char::is_numeric)
                && password.contains(char::is_alphabetic)
                && !password.contains('/');
            if is_paired && is_strong && is_like_password(password) || is_noun && is_like_key(password) {
                found.push(piece.span.end - password.len()..piece.span.end);
            }
        }
    }

    fn seed(&self, label: usize, found: &mut Vec<Range<usize>>) {
        let is_word = |at: &usize| {
            let word = self.pieces[*at].text;
            let is_listed = (3..=8).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase());
            is_listed && !["the", "and", "for", "are", "was", "with", "from", "but", "not", "your"].contains(&word)
        };
        let is_place = |at: &usize| self.word(*at).len() <= 2 && is_number(self.word(*at));
        for start in (label + 1..self.pieces.len()).take(2 * REACH).filter(|at| is_word(at)) {
            let is_opened = self.is_assigned(start) || self.gap(start).contains(['\n', '"', '.', '?']);
            let goes_on = |at: &usize| {
                is_place(at) || is_word(at) && (is_place(&(at - 1)) || *at == start || !self.gap(*at).contains('.'))
            };
            let mut words: Vec<usize> =
                (start..self.pieces.len()).take_while(goes_on).filter(is_word).take(*SEED_WORDS.end()).collect();
            // The sentence may go on after the last.
            words.truncate(
                (12..words.len())
                    .find(|at| at % 3 == 0 && COMMON.contains(self.word(words[*at])))
                    .unwrap_or(words.len()),
            );
            let common = words.iter().filter(|at| COMMON.contains(self.word(**at))).count();
            if SEED_WORDS.contains(&words.len()) && (common <= 1 || is_opened && common <= 3) {
                return found.push(self.pieces[start].span.start..self.pieces[words[words.len() - 1]].span.end);
            }
        }
        let is_seed = self.word(label).ends_with("seed");
        let values =
            self.following(label).map(|at| &self.pieces[at]).filter(|piece| is_seed && is_like_key(piece.text));
        found.extend(values.map(|piece| piece.span.clone()));
    }

    /// One-time codes, which come by the handful.
    fn codes(&self, label: usize, found: &mut Vec<Range<usize>>) {
        let is_code = |at: &usize| {
            let code = self.pieces[*at].text;
            code.len() >= 4
                && code.contains(char::is_numeric)
                && code.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        let Some(first) = self.following(label).find(|at| is_code(at) && !self.is_named(*at)) else { return };
        let rest = (first..self.pieces.len()).take(40).take_while(|at| is_code(at) || self.word(*at).len() <= 3);
        found.extend(rest.filter(is_code).map(|at| self.pieces[at].span.clone()));
    }

    /// `mysql -pS3cret`, `sshpass -p S3cret`, `curl -u me:S3cret`, `IDENTIFIED BY 'S3cret'`.
    fn option(&self, at: usize, found: &mut Vec<Range<usize>>) {
        let follows = |programs: &[&str]| {
            (at.saturating_sub(10)..at)
                .any(|before| programs.iter().any(|program| self.word(before).starts_with(program)))
        };
        let piece = &self.pieces[at];
        let is_next_like = |test: fn(&str) -> bool| self.pieces.get(at + 1).is_some_and(|next| test(next.text));
        let value = match piece.text {
            "-p" | "-a" | "-P" if follows(&["sshpass", "login", "redis-cli", "mongo", "sqlcmd"]) => at + 1,
            "-P" | "-w" if follows(&["zip", "unzip", "mosquitto", "ldap", "ipmitool"]) => at + 1,
            "-storepass" | "-keypass" | "ConvertTo-SecureString" if is_next_like(is_like_password) => at + 1,
            "login" if is_next_like(is_like_key) => at + 1,
            "-u" | "--user" if self.gap((at + 2).min(self.pieces.len())) == ":" && follows(&["curl"]) => at + 2,
            "BY" | "by" if self.word(at.wrapping_sub(1)) == "identified" && self.gap(at + 1).contains('\'') => at + 1,
            "requirepass" => at + 1,
            "sqlplus" => {
                let login = self.pieces.get(at + 1).and_then(|login| login.text.split_once('/'));
                return found
                    .extend(login.and_then(|(_, rest)| rest.split('@').next()).map(|it| span_of(self.whole, it)));
            }
            glued if glued.starts_with("-p") && glued.len() > 5 && follows(&["mysql", "mariadb"]) => {
                return found
                    .push(piece.span.start + 2 + usize::from(glued[2..].starts_with(['\'', '"']))..piece.span.end);
            }
            _ => return,
        };
        let value =
            self.pieces.get(value).filter(|value| could_be_password(value.text) && value.text.parse::<u16>().is_err());
        found.extend(value.map(|value| value.span.clone()));
    }
}

/// The cells of a table under the heading "password".
fn in_columns(text: &str, found: &mut Vec<Range<usize>>) {
    let mut column = None;
    for line in text.lines() {
        let mut cells = line.split(['|', '\t', ',', ';']).map(str::trim);
        column = match column {
            _ if !line.contains(['|', '\t', ',', ';']) => None,
            None => cells.position(|cell| cell.len() < 40 && cell.split(' ').count() <= 2 && is_password_name(cell)),
            Some(column) => {
                let cell = cells.nth(column).filter(|cell| is_like_password(cell) && !cell.contains(' '));
                found.extend(cell.map(|cell| span_of(text, cell)));
                Some(column)
            }
        };
    }
}

fn is_number(value: &str) -> bool {
    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit())
}

/// No word of any language: all digits, or several words run together.
fn is_odd(value: &str) -> bool {
    is_number(value)
        || value.matches(['-', '_']).count() >= 2
        || value.chars().skip(1).any(char::is_uppercase) && value.contains(char::is_lowercase)
        || value.len() >= 15
}
