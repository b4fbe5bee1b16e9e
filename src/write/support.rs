//! Inferences stand only while enough of the memories that they derive from do.

use memory_core::chain::Forgotten;
use memory_core::{ForgetCause, Result};
use uuid::Uuid;

use super::Writer;
use super::derived::remove_derived;
use super::save::set_forgotten;
use crate::store::{self, StoredMemory};

pub fn withdraw_inference(writer: &Writer, inference: &StoredMemory) {
    let (id, reason) = (inference.memory.id, Some("its support is gone".to_owned()));
    set_forgotten(
        writer,
        inference,
        &Forgotten { at: writer.clock, cause: ForgetCause::Replaced, batch: None, reason },
    );
    store::derived::set_withdrawn(writer.db, writer.container, id, Some(writer.clock));
    writer.log("withdrawal", "An inference lost its support.", None, &[id]);
}

/// Those that rest on `memories` and would have too little support without `going`.
fn unsupported(writer: &Writer, memories: &[Uuid], going: &[Uuid]) -> Vec<StoredMemory> {
    let dependants = store::derived::dependants(writer.db, writer.container, memories, going).into_iter();
    dependants.filter(|dependant| !dependant.is_supported).map(|dependant| dependant.stored).collect()
}

pub fn withdraw_unsupported(writer: &Writer, changed: &[Uuid]) {
    for inference in unsupported(writer, changed, &[]) {
        if inference.is_inference && inference.memory.retired.is_none() && inference.memory.forgotten.is_none() {
            withdraw_inference(writer, &inference);
        }
    }
}

/// Call it before `memories` are erased. An erased inference is not made again.
pub(super) fn erase_inferences_from(writer: &mut Writer, memories: &[Uuid]) -> Result<()> {
    if memories.is_empty() {
        return Ok(());
    }
    store::derived::refuse(writer.db, writer.container, memories, true);
    for inference in unsupported(writer, memories, memories) {
        let id = inference.memory.id;
        if !memories.contains(&id) {
            store::derived::refuse(writer.db, writer.container, &[id], false);
            remove_derived(writer, &inference)?;
        }
    }
    Ok(())
}
