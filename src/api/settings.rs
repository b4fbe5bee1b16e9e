use memory_core::{Access, Json, Result, Settings, pattern};

use crate::pg::{Args, Db, export, record};
use crate::{access, endpoints, evolve, store};

export!(Configures: mem_configure);
export!(Reads: mem_settings);
export!(AnyVersion: mem_known_settings);

fn mem_configure(args: &Args) -> Result<Json> {
    args.no_options()?;
    let containers = args.get_or("container", pattern::EVERYTHING.to_owned())?;
    let changes: Json = args.get("settings")?;
    Db::write(|db| {
        access::pattern(db, &containers, Access::Admin)?;
        endpoints::check_choice(db, &containers, &changes)?;
        let is_prefix = containers.ends_with('*');
        let lock = if is_prefix { store::settings::lock_shared } else { store::settings::lock_own };
        let settings = Settings::changed(&lock(db, &containers).unwrap_or_default(), &changes)?;
        match (is_prefix, settings == Json::default()) {
            (true, true) => store::settings::drop_shared(db, &containers),
            (true, false) => store::settings::set_shared(db, &containers, &settings),
            (false, true) => store::settings::drop_own(db, &containers),
            (false, false) => store::settings::set_own(db, &containers, &settings),
        }
        evolve::reschedule(db, &containers, &changes)?;
        Ok(Json::of(&access::pattern(db, &containers, Access::Admin)?))
    })
}

fn mem_settings(args: &Args) -> Result<Json> {
    args.no_options()?;
    let container: String = args.get("container")?;
    Db::read(|db| {
        let check = if access::is_prefix(db, &container) { access::pattern } else { access::container };
        Ok(Json::of(&check(db, &container, Access::Read)?))
    })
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
