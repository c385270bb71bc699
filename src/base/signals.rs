//! The one place that hears the signals which end the program.

use std::{
    sync::{Mutex, Once, PoisonError},
    thread,
};

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP},
    iterator::Signals,
    low_level::emulate_default_handler,
};

type Listener = Box<dyn Fn(i32) + Send>;

static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);

/// From now on, a signal that ends us ends our children first.
pub fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let Ok(mut signals) = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP]) else { return };
        thread::spawn(move || {
            for signal in signals.forever() {
                match &*LISTENER.lock().unwrap_or_else(PoisonError::into_inner) {
                    Some(listener) => listener(signal),
                    None => obey(signal),
                }
            }
        });
    });
}

/// Hands the signals to `listener` in place of obeying them, or with `None` takes them back.
pub fn divert(listener: Option<Listener>) {
    watch();
    *LISTENER.lock().unwrap_or_else(PoisonError::into_inner) = listener;
}

/// Does what the signal does to a program that has no handler for it.
pub fn obey(signal: i32) {
    if signal != SIGTSTP {
        super::process::kill_children();
    }
    let _ = emulate_default_handler(signal);
}
