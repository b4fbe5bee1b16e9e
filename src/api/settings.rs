use memory_core::{Access, Json, Result, Settings, pattern};

use crate::access;
use crate::pg::{Args, Db, export, record};
use crate::queries::access as sql;

export!(mem_configure, mem_settings, mem_known_settings);

fn mem_configure(args: &Args) -> Result<Json> {
    args.no_options()?;
    let containers = args.get_or("container", pattern::EVERYTHING.to_owned())?;
    let changes: Json = args.get("settings")?;
    Db::write(|db| {
        access::pattern(db, &containers, Access::Admin)?;
        crate::llm::endpoints::check_choice(db, &containers, &changes)?;
        let stored = db.value(&sql::LOCK_SETTINGS, &[&containers]).unwrap_or_default();
        match Settings::changed(&stored, &changes)? {
            nothing if nothing == Json::default() => db.run(&sql::DROP_SETTINGS, &[&containers]),
            settings => db.run(&sql::SET_SETTINGS, &[&containers, &settings]),
        };
        crate::evolve::reschedule(db, &containers, &changes)?;
        Ok(Json::of(&access::pattern(db, &containers, Access::Admin)?))
    })
}

fn mem_settings(args: &Args) -> Result<Json> {
    args.no_options()?;
    let container: String = args.get("container")?;
    Db::read(|db| Ok(Json::of(&access::container(db, &container, Access::Read)?)))
}

record! {
    /// A row of `memory.settings`.
    struct Known { name: &'static str, default_value: Json, description: &'static str }
}

fn mem_known_settings(_: &Args) -> Result<Vec<Known>> {
    Ok(Settings::known()
        .into_iter()
        .map(|(name, default_value, description)| Known { name, default_value, description })
        .collect())
}
