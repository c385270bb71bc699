//! The one place that hears the signals which end the program.

use std::{
    sync::{
        Arc, Mutex, Once, PoisonError,
        atomic::{AtomicI32, Ordering},
    },
    thread,
    time::Duration,
};

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP},
    iterator::Signals,
    low_level::{emulate_default_handler, raise},
};

type Listener = Box<dyn Fn(i32) + Send>;

static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);

/// From now on, a signal that ends us ends our children first.
pub fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let Ok(mut signals) = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP]) else {
            return;
        };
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

/// Hands the signals to `listener` in place of obeying them, or with `None` takes them back. Gives the listener before.
pub fn divert(listener: Option<Listener>) -> Option<Listener> {
    watch();
    std::mem::replace(
        &mut LISTENER.lock().unwrap_or_else(PoisonError::into_inner),
        listener,
    )
}

/// Runs `work` while another program has the terminal. Ctrl-C is that program's, and we stop when it is suspended.
/// A signal that ends us waits until `work` has tidied up, though not for long.
pub fn deferring<T>(work: impl FnOnce() -> T) -> T {
    let deferred = Arc::new(AtomicI32::new(0));
    let note = Arc::clone(&deferred);
    let outer = divert(Some(Box::new(move |signal| match signal {
        SIGINT | SIGQUIT => {}
        SIGTSTP => obey(signal),
        _ => {
            note.store(signal, Ordering::SeqCst);
            obey_after_grace(signal, || {});
        }
    })));
    let result = work();
    divert(outer);
    let _ = Some(deferred.load(Ordering::SeqCst))
        .filter(|signal| *signal != 0)
        .map(raise);
    result
}

/// Obeys the signal if an orderly end has not come first.
pub fn obey_after_grace(signal: i32, last_act: fn()) {
    thread::spawn(move || {
        thread::sleep(Duration::from_secs(2));
        last_act();
        obey(signal);
    });
}

/// Does what the signal does to a program that has no handler for it.
pub fn obey(signal: i32) {
    if signal != SIGTSTP {
        super::process::kill_children();
    }
    let _ = emulate_default_handler(signal);
}
