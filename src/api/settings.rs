use memory_core::{Access, Json, Result, Settings, pattern};

use crate::access;
use crate::pg::{Args, Db, export, record};
use crate::queries::settings as sql;

export!(Configures: mem_configure);
export!(Reads: mem_settings);
export!(mem_known_settings);

fn mem_configure(args: &Args) -> Result<Json> {
    args.no_options()?;
    let containers = args.get_or("container", pattern::EVERYTHING.to_owned())?;
    let changes: Json = args.get("settings")?;
    Db::write(|db| {
        access::pattern(db, &containers, Access::Admin)?;
        crate::llm::endpoints::check_choice(db, &containers, &changes)?;
        let (lock, set, drop) = match containers.ends_with('*') {
            true => (&sql::LOCK_SHARED, &sql::SET_SHARED, &sql::DROP_SHARED),
            false => (&sql::LOCK_OWN, &sql::SET_OWN, &sql::DROP_OWN),
        };
        let stored = db.value(lock, &[&containers]).unwrap_or_default();
        match Settings::changed(&stored, &changes)? {
            nothing if nothing == Json::default() => db.run(drop, &[&containers]),
            settings => db.run(set, &[&containers, &settings]),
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
