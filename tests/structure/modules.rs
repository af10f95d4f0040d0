//! Reads a crate's files, and finds which file defines each name that another file uses.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// The segments of a path. Those of a module start below the crate's root.
pub type Path = Vec<String>;

/// One file. What is under `#[cfg(test)]` is left out, since a test may use anything.
#[derive(Default)]
struct Module {
    children: BTreeSet<String>,
    /// The path that each name of a `use` stands for.
    imports: BTreeMap<String, Path>,
    globs: Vec<Path>,
    definitions: BTreeSet<String>,
    /// Every path in the code, in the arguments of macros, and in a private `use`.
    mentions: Vec<Path>,
    exports: Vec<Path>,
    /// How many inline modules the visitor is in. They count as part of the file.
    inline_depth: usize,
}

pub struct Crate(BTreeMap<Path, Module>);

impl Crate {
    /// `read` is given a file's name relative to `src`.
    pub fn parse(read: impl Fn(&str) -> Option<String>) -> Self {
        let (mut modules, mut waiting) = (BTreeMap::new(), vec![Path::new()]);
        while let Some(path) = waiting.pop() {
            let name = if path.is_empty() { "lib".into() } else { path.join("/") };
            let source = read(&format!("{name}.rs")).or_else(|| read(&format!("{name}/mod.rs")));
            let source = source.unwrap_or_else(|| panic!("{name} has no file"));
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&source).unwrap_or_else(|error| panic!("{name}: {error}")));
            waiting.extend(module.children.iter().map(|child| joined(&path, child)));
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// Each module with each other module that it uses. To export a name from one's own folder is not to use it.
    pub fn uses(&self) -> BTreeSet<(Path, Path)> {
        let mut uses = BTreeSet::new();
        for (user, module) in &self.0 {
            let mentioned = module.mentions.iter().filter_map(|path| self.home(user, path));
            let exported = module.exports.iter().filter_map(|path| self.home(user, path));
            let used = mentioned.chain(exported.filter(|home| !home.starts_with(user)));
            uses.extend(used.filter(|home| home != user).map(|home| (user.clone(), home)));
        }
        uses
    }

    /// The module that defines what `path` names inside `scope`; `None` for what is another crate's, or local.
    fn home(&self, scope: &[String], path: &[String]) -> Option<Path> {
        self.look_up(scope, path, false)
    }

    /// With `must_exist`, a name that nothing declares is one that a macro defines in `scope`.
    fn look_up(&self, scope: &[String], path: &[String], must_exist: bool) -> Option<Path> {
        let (name, rest) = path.split_first()?;
        let module = &self.0[scope];
        let enter = |scope: &[String]| self.look_up(scope, rest, true);
        match name.as_str() {
            "crate" => enter(&[]),
            "self" => enter(scope),
            "super" => enter(scope.split_last()?.1),
            // A function may share its name with a module, which only a longer path goes into.
            _ if module.children.contains(name) && !rest.is_empty() => enter(&joined(scope, name)),
            _ if module.definitions.contains(name) => Some(scope.to_vec()),
            _ => match module.imports.get(name) {
                Some(import) if import[0] == *name && !module.children.contains(name) => None,
                Some(import) => self.home(scope, &[import, rest].concat()),
                None if module.children.contains(name) => None,
                None => self.home_through_globs(scope, path).or(must_exist.then(|| scope.to_vec())),
            },
        }
    }

    fn home_through_globs(&self, scope: &[String], path: &[String]) -> Option<Path> {
        // The start of a glob's own path is not looked for in globs, or the search would never end.
        let globs = &self.0[scope].globs;
        if path[0] == "*" || globs.iter().any(|glob| glob[0] == path[0]) {
            return None;
        }
        let sources = globs.iter().filter_map(|glob| self.home(scope, &joined(glob, "*")));
        sources.filter(|source| source != scope).find_map(|source| self.home(&source, path))
    }
}

fn joined(path: &[String], name: impl ToString) -> Path {
    [path, &[name.to_string()]].concat()
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|it| it.path().is_ident("cfg") && it.parse_args::<syn::Ident>().is_ok_and(|it| it == "test"))
}

impl Module {
    /// Rewrites a path in an inline module as one in the file.
    fn in_file(&self, mut path: Path) -> Path {
        path.drain(..path.iter().take(self.inline_depth).take_while(|name| *name == "super").count());
        path
    }

    fn add_imports(&mut self, prefix: &[String], tree: &UseTree, is_export: bool) {
        let (name, alias) = match tree {
            UseTree::Path(it) => return self.add_imports(&joined(prefix, &it.ident), &it.tree, is_export),
            UseTree::Group(it) => return it.items.iter().for_each(|tree| self.add_imports(prefix, tree, is_export)),
            UseTree::Glob(_) => {
                return self.globs.extend(Some(self.in_file(prefix.into())).filter(|it| !it.is_empty()));
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        let path = self.in_file(if name == "self" { prefix.into() } else { joined(prefix, name) });
        let Some(last) = path.last() else { return };
        self.imports.insert(alias.unwrap_or(last.clone()), path.clone());
        if is_export { &mut self.exports } else { &mut self.mentions }.push(path);
    }

    /// A macro's arguments have no grammar, so any names with `::` between them are taken for a path.
    fn add_paths_among(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Path::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(it) if it.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                TokenTree::Ident(name) => self.mention(std::mem::replace(&mut path, vec![name.to_string()])),
                TokenTree::Group(group) => self.add_paths_among(group.stream()),
                _ => {}
            }
            colons = 0;
        }
        self.mention(path);
    }

    fn mention(&mut self, path: Path) {
        self.mentions.push(self.in_file(path));
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name) = match item {
            Item::Const(it) => (&it.attrs, Some(&it.ident)),
            Item::Enum(it) => (&it.attrs, Some(&it.ident)),
            Item::Fn(it) => (&it.attrs, Some(&it.sig.ident)),
            Item::Impl(it) => (&it.attrs, None),
            Item::Macro(it) => (&it.attrs, it.ident.as_ref()),
            Item::Mod(it) => (&it.attrs, it.content.as_ref().map(|_| &it.ident)),
            Item::Static(it) => (&it.attrs, Some(&it.ident)),
            Item::Struct(it) => (&it.attrs, Some(&it.ident)),
            Item::Trait(it) => (&it.attrs, Some(&it.ident)),
            Item::Type(it) => (&it.attrs, Some(&it.ident)),
            Item::Union(it) => (&it.attrs, Some(&it.ident)),
            Item::Use(it) => (&it.attrs, None),
            _ => return visit::visit_item(self, item),
        };
        if !is_for_tests(attributes) {
            self.definitions.extend(name.map(ToString::to_string));
            visit::visit_item(self, item);
        }
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.content.is_none() {
            self.children.insert(module.ident.to_string());
        }
        self.inline_depth += 1;
        visit::visit_item_mod(self, module);
        self.inline_depth -= 1;
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_imports(&[], &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.mention(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_paths_among(call.tokens.clone());
        visit::visit_macro(self, call);
    }
}
