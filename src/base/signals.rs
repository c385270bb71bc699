//! The one place that hears the signals which end or stop the program.

use std::{
    fs,
    sync::{Mutex, MutexGuard, Once, PoisonError},
    thread,
};

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP},
    iterator::Signals,
    low_level::emulate_default_handler,
};

type Listener = Box<dyn Fn(i32) + Send>;

static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);

/// While this lives, signals go to a listener and are not obeyed.
pub struct Listening {
    previous: Option<Listener>,
}

/// The signals that whoever started us asked us to ignore, as `nohup` does with SIGHUP.
#[derive(Default)]
struct IgnoredSignals {
    mask: u64,
}

impl IgnoredSignals {
    /// Only Linux tells this without `unsafe`. Elsewhere there are none.
    fn of_process() -> Self {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        for line in status.lines() {
            if let Some(digits) = line.strip_prefix("SigIgn:")
                && let Ok(mask) = u64::from_str_radix(digits.trim(), 16)
            {
                return Self { mask };
            }
        }
        Self::default()
    }

    fn contains(&self, signal: i32) -> bool {
        self.mask & (1 << (signal - 1)) != 0
    }
}

/// From now on, a signal that ends us ends our children first.
pub fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let ignored = IgnoredSignals::of_process();
        let Ok(mut signals) = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP]) else {
            return;
        };
        thread::spawn(move || {
            for signal in signals.forever() {
                match &*current_listener() {
                    Some(listener) => listener(signal),
                    None if ignored.contains(signal) => {}
                    None => obey(signal),
                }
            }
        });
    });
}

pub fn listen(listener: impl Fn(i32) + Send + 'static) -> Listening {
    let previous = current_listener().replace(Box::new(listener));
    watch();
    Listening { previous }
}

impl Drop for Listening {
    fn drop(&mut self) {
        *current_listener() = self.previous.take();
    }
}

/// Does what the signal does to a program that has no handler for it.
pub fn obey(signal: i32) {
    if signal != SIGTSTP {
        super::process::kill_children();
    }
    let _ = emulate_default_handler(signal);
}

fn current_listener() -> MutexGuard<'static, Option<Listener>> {
    LISTENER.lock().unwrap_or_else(PoisonError::into_inner)
}
