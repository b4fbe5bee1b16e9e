//! A caller's word on a memory that a later one probably updates.

use memory_core::Result;
use memory_core::chain::Moment;
use uuid::Uuid;

use super::Writer;
use super::chains::replay;
use crate::store;

/// `approved` retires `older`, `declined` leaves both current, and `None` reopens the contest.
pub fn review_contests(writer: &mut Writer, older: Uuid, newer: &[Uuid], status: Option<&str>) -> Result<()> {
    if let Some(at) = store::verdicts::review(writer.db, writer.container, older, newer, status).into_iter().min() {
        replay(writer, &[&[older], newer].concat(), Moment { at, seq: 0 })?;
    }
    let description = format!("A caller {} the update of a contested memory.", status.unwrap_or("reopened"));
    writer.log("reviewed", &description, None, &[&[older], newer].concat());
    Ok(())
}

/// Declines each contest that a memory is on either side of. Returns whether there was one.
pub(super) fn decline_contests_around(writer: &mut Writer, id: Uuid) -> Result<bool> {
    let mut pairs = store::verdicts::contests_of(writer.db, writer.container, &[id]);
    pairs.extend(store::verdicts::contested_by(writer.db, writer.container, id).into_iter().map(|older| (older, id)));
    pairs.iter().try_for_each(|(older, newer)| review_contests(writer, *older, &[*newer], Some("declined")))?;
    Ok(!pairs.is_empty())
}
