//! What keeps the source easy to find one's way in: no circle of imports in a folder, and one type for each name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::UseTree;
use syn::visit::{self, Visit};

/// The path of a module or an item from the root of the crate, like `["app", "sync", "round"]`.
type ItemPath = Vec<String>;

/// What one file names and defines.
#[derive(Default)]
struct Module {
    uses: Vec<ItemPath>,
    types: Vec<String>,
}

impl Module {
    fn add_uses(&mut self, mut path: ItemPath, tree: &UseTree) {
        match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                self.add_uses(path, &step.tree);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_uses(path.clone(), tree);
                }
            }
            UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.push(ident.to_string());
                self.uses.push(path);
            }
            UseTree::Glob(_) => self.uses.push(path),
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_uses(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.uses.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// A module inside a file holds its tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.types.push(item.ident.to_string());
        visit::visit_item_struct(self, item);
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        self.types.push(item.ident.to_string());
        visit::visit_item_enum(self, item);
    }
}

fn parse(source: &str) -> Module {
    let mut module = Module::default();
    module.visit_file(&syn::parse_file(source).unwrap());
    module
}

fn read_folder(folder: &Path, path: &[String], modules: &mut BTreeMap<ItemPath, Module>) {
    for entry in fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if name == "mod" { path.to_vec() } else { [path, &[name]].concat() };
        if file.is_dir() {
            read_folder(&file, &own, modules);
        } else if file.extension().is_some_and(|extension| extension == "rs") {
            modules.insert(own, parse(&fs::read_to_string(&file).unwrap()));
        }
    }
}

fn the_crate() -> BTreeMap<ItemPath, Module> {
    let mut modules = BTreeMap::new();
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut modules);
    assert!(modules.len() > 100);
    modules
}

/// A path that starts with `crate` or `super`, as one from the root.
fn resolve(module: &[String], path: &[String]) -> Option<ItemPath> {
    if path[0] == "crate" {
        return Some(path[1..].to_vec());
    }
    let steps_up = path.iter().take_while(|step| *step == "super").count();
    if steps_up == 0 {
        return None;
    }
    Some([&module[..module.len() - steps_up], &path[steps_up..]].concat())
}

/// For each file or folder, those beside it that it uses, directly or through what their `mod.rs` imports.
fn imports(modules: &BTreeMap<ItemPath, Module>) -> BTreeMap<ItemPath, BTreeSet<ItemPath>> {
    let mut imports: BTreeMap<ItemPath, BTreeSet<ItemPath>> = BTreeMap::new();
    for (own, module) in modules {
        for used in module.uses.iter().filter_map(|path| resolve(own, path)) {
            let depth = own.iter().zip(&used).take_while(|(ours, theirs)| ours == theirs).count();
            let (Some(name), Some(folder)) = (used.get(depth), modules.get(&own[..depth])) else { continue };
            let import = folder.uses.iter().find(|path| path.len() > 1 && path.last() == Some(name));
            let neighbour = [&own[..depth], &[import.map_or(name, |path| &path[0]).clone()]].concat();
            if depth < own.len() && modules.contains_key(&neighbour) && neighbour != own[..=depth] {
                imports.entry(own[..=depth].to_vec()).or_default().insert(neighbour);
            }
        }
    }
    imports
}

fn modules_in_a_circle(modules: &BTreeMap<ItemPath, Module>) -> Vec<String> {
    let imports = imports(modules);
    let mut found = Vec::new();
    for start in imports.keys() {
        let mut reached = BTreeSet::new();
        let mut to_visit = vec![start];
        while let Some(module) = to_visit.pop() {
            for used in imports.get(module).into_iter().flatten() {
                if reached.insert(used) {
                    to_visit.push(used);
                }
            }
        }
        if reached.contains(start) {
            found.push(start.join("/"));
        }
    }
    found
}

#[test]
fn only_the_grammar_has_a_circle_of_imports() {
    let (in_the_grammar, others): (Vec<String>, Vec<String>) =
        modules_in_a_circle(&the_crate()).into_iter().partition(|module| module.starts_with("phrase/syntax/read/"));
    assert_eq!(others, [""; 0]);
    // A date can hold a time and a time a date, so this circle is real, and shows that the check finds one.
    assert!(in_the_grammar.contains(&"phrase/syntax/read/date".to_owned()));
}

#[test]
fn no_two_types_share_a_name() {
    let mut homes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (path, module) in the_crate() {
        for name in module.types {
            homes.entry(name).or_default().push(path.join("/"));
        }
    }
    assert!(homes.contains_key("Reminder"));
    // Each command has its `Args`, which are always named with the command, as in `add::Args`.
    homes.retain(|name, homes| homes.len() > 1 && name != "Args");
    assert_eq!(homes, BTreeMap::new());
}
