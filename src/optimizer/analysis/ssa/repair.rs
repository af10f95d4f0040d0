//! Keeps the use-def chains right while passes change oplines. A pass that changes control flow builds them anew.

use super::{Definition, Site, Ssa, Value};
use crate::ffi::Slot;
use crate::optimizer::budget;
use cranelift_entity::EntityRef;

impl Ssa {
    pub(super) fn link(&mut self, site: Site, value: Value) {
        let next = std::mem::replace(&mut self.values[value].first_use, site.into());
        self.sites[site.index()] = super::SiteData { value: value.into(), previous: None.into(), next };
        if let Some(next) = next.expand() {
            self.sites[next.index()].previous = site.into();
        }
    }

    fn unlink(&mut self, site: Site) {
        let data = std::mem::take(&mut self.sites[site.index()]);
        let Some(value) = data.value.expand() else { return };
        match data.previous.expand() {
            Some(previous) => self.sites[previous.index()].next = data.next,
            None => self.values[value].first_use = data.next,
        }
        if let Some(next) = data.next.expand() {
            self.sites[next.index()].previous = data.previous;
        }
    }

    pub fn set_use(&mut self, opline: usize, position: usize, value: Option<Value>) {
        let site = Site::new(opline * 3 + position);
        self.unlink(site);
        if let Some(value) = value {
            self.link(site, value);
        }
    }

    /// Moves a value's definition here, or leaves the position without one.
    pub fn set_definition(&mut self, opline: usize, position: usize, value: Option<Value>) {
        self.definitions[opline][position] = value.into();
        if let Some(value) = value {
            self.values[value].definition = Definition::Opline(opline as u32);
        }
    }

    pub fn rename_uses(&mut self, old: Value, new: Value) {
        while let Some(site) = self.values[old].first_use.expand() {
            budget::spend(1);
            self.unlink(site);
            self.link(site, new);
        }
    }

    /// For a value whose opline now writes it elsewhere.
    pub fn move_to_slot(&mut self, value: Value, slot: Slot) {
        self.values[value].slot = slot;
    }

    /// Forgets an opline. Whoever used a variable that it changed now uses the old value.
    pub fn remove(&mut self, opline: usize) {
        for position in 0..3 {
            if let (Some(old), Some(new)) = (self.used(opline, position), self.defined(opline, position)) {
                self.rename_uses(new, old);
            }
            self.set_use(opline, position, None);
            self.set_definition(opline, position, None);
        }
    }
}
