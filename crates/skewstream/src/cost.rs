//! A learner's own CPU time and memory, also when it shares a process or spreads over threads.
//!
//! Memory is counted by [`CountingAllocator`], which a program must install as its global allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

thread_local! {
    static LIVE: Cell<i64> = const { Cell::new(0) };
    static PEAK: Cell<i64> = const { Cell::new(0) };
    /// Seconds that other threads worked for this one, less those that it spent waiting or working for others.
    static BORROWED_SECONDS: Cell<f64> = const { Cell::new(0.0) };
}

static COUNTING: AtomicBool = AtomicBool::new(false);

/// The system's allocator, counting each thread's bytes.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: skewstream::cost::CountingAllocator = skewstream::cost::CountingAllocator;
/// ```
pub struct CountingAllocator;

#[inline]
fn count(change: i64) {
    let live = LIVE.get() + change;
    LIVE.set(live);
    PEAK.set(PEAK.get().max(live));
    if !COUNTING.load(Ordering::Relaxed) {
        COUNTING.store(true, Ordering::Relaxed);
    }
}

// SAFETY: every call goes unchanged to `System`, and the counters neither allocate nor unwind.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as i64);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as i64);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as i64));
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as i64 - layout.size() as i64);
        unsafe { System.realloc(pointer, layout, size) }
    }
}

fn thread_seconds() -> f64 {
    cpu_time::ThreadTime::now().as_duration().as_secs_f64() + BORROWED_SECONDS.get()
}

/// The cost of all the work done through [`Meter::measure`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    seconds: f64,
    live: i64,
    peak: i64,
}

impl Meter {
    /// Does some work and adds its cost.
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (live, outer_peak) = (LIVE.get(), PEAK.replace(LIVE.get()));
        let start = thread_seconds();
        let result = work();
        self.seconds += thread_seconds() - start;
        self.peak = self.peak.max(self.live + PEAK.get() - live);
        self.live += LIVE.get() - live;
        PEAK.set(PEAK.get().max(outer_peak));
        result
    }

    /// CPU time, over all threads.
    pub fn cpu_seconds(&self) -> f64 {
        self.seconds
    }

    /// The most memory held at once; unknown without the [`CountingAllocator`].
    pub fn peak_bytes(&self) -> Option<u64> {
        COUNTING.load(Ordering::Relaxed).then_some(self.peak.max(0) as u64)
    }
}

/// How many threads the caller may use: those of the Rayon pool that it runs in, else one.
pub(crate) fn threads() -> usize {
    if rayon::current_thread_index().is_some() { rayon::current_num_threads() } else { 1 }
}

/// Does `work` on every item, on the threads that the caller may use, and books the cost to the caller.
pub(crate) fn spread<T: Send, R: Send>(items: &mut [T], work: impl Fn(&mut T) -> R + Sync) -> Vec<R> {
    if threads() == 1 || items.len() < 2 {
        return items.iter_mut().map(work).collect();
    }
    let mut outcomes: Vec<(Option<R>, Meter)> = items.iter().map(|_| (None, Meter::default())).collect();
    // While it waits, this thread may run another learner's work, which must not count here.
    let (live, peak, start) = (LIVE.get(), PEAK.get(), thread_seconds());
    let tasks = items.par_iter_mut().zip(&mut outcomes).with_max_len(1);
    tasks.for_each(|(item, (result, meter))| *result = Some(meter.measure(|| work(item))));
    let meters = || outcomes.iter().map(|(_, meter)| meter);
    let waited = thread_seconds() - start;
    BORROWED_SECONDS.set(BORROWED_SECONDS.get() - waited + meters().map(|meter| meter.seconds).sum::<f64>());
    let kept: i64 = meters().map(|meter| meter.live).sum();
    let passing = meters().map(|meter| meter.peak - meter.live).max().unwrap_or(0);
    LIVE.set(live + kept);
    PEAK.set(peak.max(live + kept + passing * threads().min(items.len()) as i64));
    outcomes.into_iter().filter_map(|(result, _)| result).collect()
}
