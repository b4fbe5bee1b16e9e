//! Version chains. What is kept for good is each saying, and each verdict on how two memories bear on each other.
//! Memories and their order are a replay of those, which never asks a judge.

mod contest;
mod ledger;
mod order;
mod play;
mod replay;
mod saying;
mod verdict;
mod version;

pub use contest::{Authority, Contest, contest};
pub use ledger::{Ledger, Version};
pub use order::{Place, Shift, arrange, is_one_chain};
pub use replay::{Change, Replayed, replay};
pub use saying::{Moment, Saying, Span, Wording};
pub use verdict::{Band, Judgement, Verdict, judges};
pub use version::{Forgotten, Grounds, Memory, Retirement, Summary};

pub use crate::names::Relation;
