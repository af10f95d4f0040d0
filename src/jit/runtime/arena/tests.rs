use super::mapping::{Sharing, page_size};
use super::*;
use std::sync::atomic::Ordering::Relaxed;

const MEGABYTE: usize = 1 << 20;

fn anchor() -> usize {
    anchor as *const () as usize
}

fn space(capacity: usize, sharing: Sharing) -> Space {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: it asks for new memory, which is never given back.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), Space::size(capacity, sharing), libc::PROT_NONE, flags, -1, 0);
        Space::new(start.addr(), capacity, sharing).unwrap()
    }
}

fn bytes(block: &Block) -> &[u8] {
    // SAFETY: tests read only blocks that they have not freed.
    unsafe { std::slice::from_raw_parts(block.bytes.start as *const u8, block.bytes.len()) }
}

fn free(space: &Space, block: Block) {
    // SAFETY: tests run no code of a space, and give up the block.
    unsafe { space.free(block) }
}

/// Such as `r-x`.
fn rights(address: usize) -> String {
    let holds = |line: &&str| {
        let mut bounds = line.split(['-', ' ']).map(|bound| usize::from_str_radix(bound, 16).unwrap());
        (bounds.next().unwrap()..bounds.next().unwrap()).contains(&address)
    };
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    maps.lines().find(holds).unwrap().split(' ').nth(1).unwrap()[..3].into()
}

/// Runs `work` in a forked process, which then dies without unwinding.
fn in_child(work: impl FnOnce()) {
    // SAFETY: the child only touches shared memory, and ends at once.
    unsafe {
        match libc::fork() {
            0 => {
                work();
                libc::_exit(0)
            }
            child => assert_eq!(libc::waitpid(child, std::ptr::null_mut(), 0), child),
        }
    }
}

/// Returns how many bytes the areas took, in turn, before one found no room.
fn fill(space: &Space, areas: &[Area]) -> usize {
    let blocks = areas.iter().cycle().map_while(|&area| space.append(area, &[1; 960]).ok());
    blocks.map(|block| block.bytes.len()).sum()
}

#[test]
fn a_space_is_full_only_when_little_is_left() {
    use Area::*;
    for areas in [&[Hot][..], &[Profiles], &[States], &[Hot, Cold, Exits, States, Profiles]] {
        let least_shared = if areas.len() == 1 { 65 } else { 85 };
        for (sharing, least_percent) in [(Sharing::Private, 85), (Sharing::Shared, least_shared)] {
            let space = space(4 * MEGABYTE, sharing);
            let used = fill(&space, areas);
            assert!((4 * MEGABYTE * least_percent / 100..=4 * MEGABYTE).contains(&used), "{areas:?}: {used}");
            assert_eq!((space.is_full(), space.all_used()), (true, used));
            space.empty();
            assert_eq!((space.is_full(), space.all_used()), (false, 0));
            assert_eq!(fill(&space, areas), used);
        }
    }
}

#[test]
fn freed_code_becomes_data_and_no_page_has_both_rights() {
    let space = space(16 * page_size(), Sharing::Private);
    let code = space.append(Area::Hot, &vec![0xcc; 15 * page_size()]).unwrap();
    let address = code.bytes.start;
    assert_eq!(rights(address), "r-x");
    assert!(space.allocate(Area::Profiles, 8 * page_size()).is_none() && space.is_full());
    // The area moves on from its run.
    let later = space.append(Area::Hot, &[0x90; 32]).unwrap();
    free(&space, code);
    assert!(!space.is_full());
    let data = space.allocate(Area::Profiles, 8 * page_size()).unwrap();
    assert_eq!((data.bytes.start, rights(address).as_str()), (address, "rw-"));
    assert!(bytes(&data).iter().all(|&byte| byte == 0));
    assert_eq!((bytes(&later), rights(later.bytes.start).as_str()), (&[0x90; 32][..], "r-x"));
}

#[test]
fn blocks_that_live_keep_their_bytes_while_others_come_and_go() {
    let (space, mut live) = (space(MEGABYTE, Sharing::Private), Vec::<(Block, u8)>::new());
    for round in 0..5000_usize {
        let (area, mark) = ([Area::Hot, Area::Exits, Area::Cold][round % 3], round as u8);
        let size = 32 * (1 + round * 7919 % 200);
        let promised = space.make_room(area, size).unwrap();
        live.push((space.append(area, &vec![mark; size]).unwrap(), mark));
        assert_eq!(live.last().unwrap().0.bytes.start, promised);
        if live.len() > 20 {
            let (block, mark) = live.swap_remove(round * 31 % live.len());
            assert!(bytes(&block).iter().all(|&byte| byte == mark));
            free(&space, block);
        }
    }
    live.into_iter().for_each(|(block, _)| free(&space, block));
    assert_eq!(space.all_used(), 0);
}

#[test]
fn workers_share_a_space_and_a_dead_one_leaves_the_lock() {
    let space = space(MEGABYTE, Sharing::Shared);
    in_child(|| {
        std::mem::forget(space.header.lock.acquire());
        let code = space.append(Area::Hot, &[0xc3; 32]).map_or(0, |block| block.bytes.start);
        space.header.compiling.store(code, Relaxed);
    });
    assert!(space.header.lock.try_acquire().is_some());
    assert_eq!((space.used(Area::Hot), rights(space.header.compiling.load(Relaxed)).as_str()), (32, "r-x"));
}

#[test]
fn stubs_are_written_a_page_at_a_time_and_outlast_the_code() {
    use crate::jit::abi::{Role, STUB_SIZE};
    let (space, mut pages) = (space(MEGABYTE, Sharing::Private), 0);
    let wanted: Vec<_> = (1..=40).flat_map(|label| [(Role::CountsCalls, label), (Role::Idle, label)]).collect();
    let add = |&(role, label): &(Role, usize)| {
        let assemble = |_, originals: &[_]| {
            pages += 1;
            vec![0; originals.len() * STUB_SIZE]
        };
        space.stubs().add(role, (label, 0), assemble).ok()
    };
    let mut handlers: Vec<_> = wanted.iter().map(add).collect();
    space.append(Area::Hot, &[0xc3; 40]).unwrap();
    space.empty();
    assert!(wanted.iter().map(|&(role, label)| space.stubs().find(role, label)).eq(handlers.iter().copied()));
    handlers.sort_unstable();
    handlers.dedup();
    assert_eq!((handlers.len(), pages, space.stubs().find(Role::CountsIterations, 1)), (80, 4, None));
}

#[test]
fn the_largest_buffer_lies_within_reach() {
    let wanted = Capacities::of(1 << 30, true, None);
    let arena = Arena::new(anchor(), wanted).unwrap();
    assert_eq!((arena.capacities.shared, arena.capacities.private), (wanted.shared, wanted.private));
    assert!([arena.routines.start, arena.span().end].iter().all(|it| it.abs_diff(anchor()) < i32::MAX as usize));
}

#[test]
fn a_private_space_is_lent_to_one_thread_at_a_time_and_comes_back_empty() {
    let capacities = Capacities { further: MEGABYTE, further_count: 2, ..Capacities::of(4 * MEGABYTE, false, None) };
    let spaces = Arena::new(anchor(), capacities).unwrap().private;
    let lent: Vec<_> = std::iter::from_fn(|| spaces.lend()).collect();
    let filled: Vec<_> = lent.iter().map(|space| fill(space, &[Area::Hot]).div_ceil(MEGABYTE)).collect();
    assert_eq!(filled, [4, 1, 1]);
    assert!(lent.array_windows().all(|[one, next]| one.span().end <= next.span().start));
    spaces.take_back(lent[1]);
    assert!(spaces.lend().is_some_and(|space| std::ptr::eq(space, lent[1]) && space.all_used() == 0));
    assert!(spaces.lend().is_none());
}

#[test]
fn capacities_follow_opcache_and_the_limit_on_address_space() {
    let of = |size, has_shared, limit| {
        let Capacities { shared, private, .. } = Capacities::of(size * MEGABYTE, has_shared, limit);
        (shared / MEGABYTE, private / MEGABYTE)
    };
    assert_eq!([of(128, false, None), of(128, true, None), of(8, true, None)], [(0, 128), (128, 32), (8, 8)]);
    assert_eq!([of(128, false, Some(320 * MEGABYTE)), of(128, true, Some(64 << 30))], [(0, 10), (128, 32)]);
    let attempts = std::iter::successors(Some(Capacities::of(MEGABYTE, true, None)), |it| it.halved());
    let mut kilobytes: Vec<_> = attempts.map(|it| it.shared >> 10).collect();
    // In a thread-safe build, the first attempts only take from the threads' spaces.
    kilobytes.dedup();
    assert_eq!(kilobytes, [1024, 512, 256, 128, 64]);
}
