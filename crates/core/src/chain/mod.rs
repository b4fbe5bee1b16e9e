//! Version chains. What is kept for good is each saying; memories and their order are a replay of the sayings.

mod contest;
mod judge;
mod order;
mod replay;
mod saying;
mod splice;
mod version;

pub use contest::{Authority, Contest, contest};
pub use judge::{Judge, Relation, Wording};
pub use order::{Place, arrange, is_one_chain};
pub use replay::{Chains, Replayed, replay};
pub use saying::{Moment, Saying, Span};
pub use splice::{Landmarks, Shift, Spliced, splice};
pub use version::{Forgotten, Memory, Retirement, Summary};
