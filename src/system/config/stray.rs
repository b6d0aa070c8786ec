//! Keys of the whole file that stand under a table's heading.
//!
//! `nudj phone`, `follow` and `sync --setup` leave a table at the end of the file, so TOML puts a line that is added
//! after it into that table. No table has such a key of its own, but for a source's `command`.

use toml_edit::{DocumentMut, Item, Table};

use super::Config;

/// Moves them to the top. One that is there already gives way, as the earlier of the two.
pub(super) fn move_to_the_top(document: &mut DocumentMut) {
    let mut strays = Table::new();
    for name in ["sync", "ntfy"] {
        if let Some(table) = document.get_mut(name).and_then(Item::as_table_mut) {
            take_strays(table, &mut strays);
        }
    }
    if let Some(sources) = document.get_mut("follow").and_then(Item::as_table_mut) {
        for (_, source) in sources.iter_mut() {
            let Some(table) = source.as_table_mut() else { continue };
            take_strays(table, &mut strays);
        }
    }
    for (name, _) in &strays {
        if let Some((key, value)) = strays.get_key_value(name) {
            document.insert_formatted(key, value.clone());
        }
    }
}

fn take_strays(table: &mut Table, strays: &mut Table) {
    let may_own_a_command = !table.contains_key("url") && !table.contains_key("source");
    let names: Vec<String> = table.iter().map(|(name, _)| name.to_owned()).collect();
    for name in names {
        let is_its_own = name == "command" && may_own_a_command;
        if !is_its_own
            && is_a_key_of_the_whole_file(&name)
            && let Some((key, value)) = table.remove_entry(&name)
        {
            strays.insert_formatted(&key, value);
        }
    }
}

/// Asks `Config` itself, so that no second list of its keys is needed.
fn is_a_key_of_the_whole_file(name: &str) -> bool {
    match toml::from_str::<Config>(&format!("{name:?} = 0")) {
        Ok(_) => true,
        Err(error) => !error.message().starts_with("unknown field"),
    }
}
