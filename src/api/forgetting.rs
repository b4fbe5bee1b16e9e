use memory_core::{Access, Code, Error, Result};
use serde::Deserialize;
use uuid::Uuid;

use super::{erase, write};
use crate::forgetting;
use crate::pg::{Args, export};
use crate::write::{self, ErasedRow};

export!(Writes: mem_forget, mem_restore, mem_erase, mem_erase_container);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ForgetOptions {
    expect_latest: bool,
}

fn mem_forget(args: &Args) -> Result<Uuid> {
    let ForgetOptions { expect_latest } = args.options()?;
    let reason: Option<String> = args.get("reason")?;
    let (id, content): (Option<Uuid>, Option<String>) = (args.get("id")?, args.get("content")?);
    write(&args.get::<String>("container")?, Access::Write, |writer| {
        forgetting::in_batch(writer, reason.as_deref(), |writer, batch| match (id, content) {
            (Some(id), None) => forgetting::forget(writer, batch, write::require(writer, id, expect_latest)?),
            (None, Some(content)) => forgetting::forget_content(writer, batch, &content),
            (None, None) => Err(Error::new(Code::Invalid, "id and content are both null", "Give one of them.")),
            (Some(_), Some(_)) => Err(Error::invalid("both id and content are given", "Give one of them.")),
        })
    })
}

fn mem_restore(args: &Args) -> Result<i64> {
    args.no_options()?;
    let id = args.get("id")?;
    write(&args.get::<String>("container")?, Access::Write, |writer| forgetting::restore(writer, id))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EraseOptions {
    #[serde(default)]
    allow_resend: bool,
}

fn mem_erase(args: &Args) -> Result<Vec<ErasedRow>> {
    let EraseOptions { allow_resend } = args.options()?;
    let id = args.get("id")?;
    erase(&args.get::<String>("container")?, |writer| {
        forgetting::erase_target(writer, write::require(writer, id, false)?, allow_resend)
    })
}

fn mem_erase_container(args: &Args) -> Result<Vec<ErasedRow>> {
    args.no_options()?;
    erase(&args.get::<String>("container")?, forgetting::erase_container)
}
