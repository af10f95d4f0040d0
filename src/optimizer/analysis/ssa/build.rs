//! Names every value, in one walk down the dominator tree.

use super::placement::{Placement, Placer, written};
use super::{Definition, OP1, OP2, Phi, PhiKind, RESULT, Site, SiteData, Ssa, Value, ValueData};
use crate::ffi::Slot;
use crate::ffi::zend::*;
use crate::optimizer::analysis::cfg::{Block, Cfg, ENTRY};
use crate::optimizer::analysis::conditions::Test;
use crate::optimizer::analysis::dominators::Dominators;
use crate::optimizer::budget;
use crate::optimizer::code::Code;
use crate::optimizer::opcodes::Traits;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap};

/// With what the analyses keep for each.
const BYTES_PER_PHI: usize = 256;
const BYTES_PER_SOURCE: usize = 64;

struct Builder<'b, 'a> {
    code: &'b Code<'a>,
    cfg: &'b Cfg,
    ssa: Ssa,
    /// Slots below this one get no values.
    first_tracked: u32,
    current: Vec<PackedOption<Value>>,
    entry_values: Vec<PackedOption<Value>>,
    /// What each definition hid, to be restored on leaving its block's subtree.
    hidden: Vec<(Slot, PackedOption<Value>)>,
    probe: Option<usize>,
}

impl Ssa {
    /// With a `probe`, also records each variable's value before that opline.
    pub fn build(code: &Code, cfg: &Cfg, has_dynamic_locals: bool, probe: Option<usize>) -> Self {
        // The entry's own way in would be a predecessor without a block.
        let mut tracks_variables = !has_dynamic_locals && cfg.predecessors(ENTRY).is_empty();
        let dominators = (cfg.block_count() > 1).then(|| Dominators::of(cfg));
        let (mut placed, mut tests) = (Vec::new(), Vec::new());
        if let Some(dominators) = &dominators {
            tests = cfg.blocks().map(|block| Test::ending(code, cfg, block)).collect();
            let placer = Placer { code, cfg, dominators, tests: &tests };
            if tracks_variables && code.variable_count > 0 {
                let variables = placer.variables(probe.is_none());
                tracks_variables = variables.is_some();
                placed = variables.unwrap_or_default();
            }
            placer.temporaries(&mut placed);
        }

        let edges: usize = placed.iter().map(|&(block, ..)| cfg.predecessors(block).len()).sum();
        budget::claim(placed.len() * BYTES_PER_PHI + edges * BYTES_PER_SOURCE);

        let count = code.insts.len();
        let ssa = Self {
            values: PrimaryMap::with_capacity(count + placed.len() + code.variable_count as usize),
            sites: Vec::with_capacity(count * 3 + placed.len() * 2),
            definitions: vec![Default::default(); count],
            phis: Vec::with_capacity(placed.len()),
            phi_starts: Vec::new(),
            phi_of_site: Vec::with_capacity(placed.len() * 2),
            tests,
            probed: Vec::new(),
        };
        let mut builder = Builder {
            code,
            cfg,
            ssa,
            first_tracked: if tracks_variables { 0 } else { code.variable_count },
            current: vec![None.into(); code.slot_count as usize],
            entry_values: vec![None.into(); code.slot_count as usize],
            hidden: Vec::with_capacity(count + placed.len()),
            probe,
        };
        builder.create_phis(placed);
        match &dominators {
            Some(dominators) => builder.walk(dominators),
            None => builder.name_block(ENTRY),
        }
        builder.ssa
    }
}

impl Builder<'_, '_> {
    fn create_phis(&mut self, mut placed: Vec<Placement>) {
        let ssa = &mut self.ssa;
        placed.sort_unstable_by_key(|&(block, slot, kind)| (block, slot, kind == PhiKind::Merge));
        placed.dedup_by_key(|&mut (block, slot, _)| (block, slot));
        let first_site = self.code.insts.len() * 3;
        for (phi, &(block, slot, kind)) in (0..).zip(&placed) {
            ssa.phi_starts.resize(block.index() + 1, phi);
            let source_count = if kind == PhiKind::Merge { self.cfg.predecessors(block).len() } else { 0 };
            let start = first_site + ssa.phi_of_site.len();
            ssa.phi_of_site.resize(ssa.phi_of_site.len() + source_count, phi);
            let value = ssa.values.push(ValueData { slot, definition: Definition::Phi(phi), first_use: None.into() });
            ssa.phis.push(Phi { kind, block, value, sites: start as u32..(start + source_count) as u32 });
        }
        if !placed.is_empty() {
            ssa.phi_starts.push(placed.len() as u32);
        }
        ssa.sites.resize(first_site + ssa.phi_of_site.len(), SiteData::default());
    }

    fn walk(&mut self, dominators: &Dominators) {
        let mut open: Vec<(Block, usize)> = Vec::with_capacity(self.cfg.block_count());
        for block in dominators.preorder(self.cfg) {
            while let Some((_, height)) = open.pop_if(|&mut (above, _)| above != dominators.parent(block)) {
                for (slot, value) in self.hidden.drain(height..).rev() {
                    self.current[slot.index()] = value;
                }
            }
            open.push((block, self.hidden.len()));
            self.name_block(block);
            self.cfg.exits(block).iter().for_each(|&next| self.feed_phis(block, next));
        }
    }

    #[inline(always)]
    fn read(&mut self, slot: Slot) -> Value {
        let known = self.current[slot.index()].expand().or_else(|| self.entry_values[slot.index()].expand());
        known.unwrap_or_else(|| {
            let value = self.ssa.values.push(ValueData { slot, definition: Definition::Entry, first_use: None.into() });
            self.entry_values[slot.index()] = value.into();
            value
        })
    }

    fn make_current(&mut self, slot: Slot, value: Value) {
        let old = std::mem::replace(&mut self.current[slot.index()], value.into());
        // Outside `finally`, no path reads a temporary that it has not defined.
        if old.is_some() || slot.0 < self.code.variable_count || !self.code.tries.is_empty() {
            self.hidden.push((slot, old));
        }
    }

    #[inline(always)]
    fn name_use(&mut self, index: usize, position: usize, slot: Option<Slot>) {
        if let Some(slot) = slot.filter(|slot| slot.0 >= self.first_tracked) {
            let value = self.read(slot);
            self.ssa.link(Site::new(index * 3 + position), value);
        }
    }

    fn name_block(&mut self, block: Block) {
        for phi in self.ssa.phis_of(block) {
            let value = self.ssa.phis[phi].value;
            self.make_current(self.ssa.slot(value), value);
        }
        let code = self.code;
        for index in self.cfg.oplines(block).map(|index| index as usize) {
            if self.probe == Some(index) && self.first_tracked == 0 {
                self.ssa.probed = (0..code.variable_count).map(|slot| self.read(Slot(slot))).collect();
            }
            self.name_opline(index);
        }
    }

    fn name_opline(&mut self, index: usize) {
        let (code, inst) = (self.code, &self.code.insts[index]);
        let info = inst.info();
        // The data is read before its owner writes.
        if info.has_op_data() {
            self.name_use(index + 1, OP1, code.insts[index + 1].op1.slot());
        }
        if inst.opcode != ZEND_OP_DATA {
            self.name_use(index, OP1, inst.op1.slot());
        }
        self.name_use(index, OP2, inst.op2.slot().filter(|_| inst.op2.is_variable() || !inst.fetches_into_op2()));
        if info.has(Traits::EXTENDS) || inst.opcode == ZEND_CATCH {
            self.name_use(index, RESULT, inst.result.slot());
        }
        let [op1, op2, result] = written(code, index);
        self.name_definition(index, OP1, op1);
        self.name_definition(index, OP2, op2);
        self.name_definition(index, RESULT, result);
    }

    #[inline(always)]
    fn name_definition(&mut self, index: usize, position: usize, slot: Option<Slot>) {
        if let Some(slot) = slot.filter(|slot| slot.0 >= self.first_tracked) {
            let definition = Definition::Opline(index as u32);
            let value = self.ssa.values.push(ValueData { slot, definition, first_use: None.into() });
            self.ssa.definitions[index][position] = value.into();
            self.make_current(slot, value);
        }
    }

    fn feed_phis(&mut self, from: Block, to: Block) {
        let phis = self.ssa.phis_of(to);
        if phis.is_empty() {
            return;
        }
        let predecessors = self.cfg.predecessors(to);
        let first = predecessors.partition_point(|&other| self.cfg.rank(other) < self.cfg.rank(from));
        let edges = first..first + predecessors[first..].iter().take_while(|&&other| other == from).count();
        // A `foreach` that ends has not touched its variable.
        let last = self.cfg.last_opline(from);
        let inst = &self.code.insts[last];
        let ends_loop = inst.fetches_into_op2() && self.cfg.successors(from).get(1) == Some(&to);
        let untouched = self.ssa.used(last, OP2).filter(|_| ends_loop);
        for phi in phis {
            let (slot, sites) = (self.ssa.slot(self.ssa.phis[phi].value), self.ssa.phis[phi].sites.clone());
            let value = untouched.filter(|&old| self.ssa.slot(old) == slot).unwrap_or_else(|| self.read(slot));
            for site in sites.skip(edges.start).take(edges.len()).map(Site) {
                if self.ssa.sites[site.index()].value.is_none() {
                    self.ssa.link(site, value);
                }
            }
        }
    }
}
