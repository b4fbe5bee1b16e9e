fn main() -> Result<(), Box<dyn std::error::Error>> {
    if std::env::var("CARGO_CFG_TARGET_OS")? == "macos" {
        println!("cargo::rustc-link-arg=-Wl,-undefined,dynamic_lookup");
    }
    memory_queries::generate("sql/citus", |name, text| {
        format!("pub static {name}: crate::pg::Query = crate::pg::Query(c{text:?});")
    })?;
    memory_queries::generate_functions("sql/queries")
}
