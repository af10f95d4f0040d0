//! The one table of what the optimizer and the JIT know of PHP's builtin functions.
#![forbid(unsafe_code)]

mod row;
mod table;

pub use row::{Argument, Builtin, Domain, Iteration, Lowering, Quiet, Substitute};

/// `name` is in lowercase.
pub fn named(name: &[u8]) -> Option<&'static Builtin> {
    table::BUILTINS.binary_search_by(|row| row.name.as_bytes().cmp(name)).ok().map(|index| &table::BUILTINS[index])
}

#[cfg(test)]
mod tests {
    use super::table::BUILTINS;
    use super::*;

    #[test]
    fn every_row_is_found_by_its_name() {
        assert!(BUILTINS.is_sorted_by(|left, right| left.name < right.name));
        assert!(BUILTINS.iter().all(|row| named(row.name.as_bytes()).is_some_and(|found| found.name == row.name)));
        assert!(named(b"system").is_none());
    }

    fn describe(row: &Builtin) -> String {
        let quiet = |Quiet { needed, arguments, returns }| {
            let arguments: Vec<_> = arguments.iter().map(|argument| format!("{argument:?}")).collect();
            format!("quiet={needed}:{}:{returns}", arguments.join(","))
        };
        let claims = [
            row.folds.map(|domain| format!("folds={domain:?}")),
            row.keeps_type.then(|| "keeps_type=1".to_owned()),
            row.lowering.map(|_| "lowered=1".to_owned()),
            row.iteration.map(|iteration| format!("iterates={}", iteration.callback_index())),
            row.quiet.map(quiet),
            row.substitute.map(|substitute| format!("substitute={substitute:?}")),
        ];
        format!("{} {}\n", row.name, claims.into_iter().flatten().collect::<Vec<_>>().join("&"))
    }

    /// The .phpt files beside the snapshot put each of its claims to the test.
    #[test]
    fn the_tests_in_php_have_every_row() {
        let rows: String = BUILTINS.iter().map(describe).collect();
        insta::with_settings!({ snapshot_path => "../../php-tests/jit/builtins", prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!("rows", rows);
        });
    }
}
