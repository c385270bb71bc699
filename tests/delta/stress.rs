//! Exactly once and in order, whatever goes wrong.

use std::{
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;
use serde_json::Value;

use crate::{
    fake::{Fault, Mishap},
    recording,
    support::Sandbox,
    user,
};

const RECORDS: usize = 1000;

fn random_fault(random: &mut Rng, command: &str) -> (String, Fault) {
    let then = match random.u8(..25) {
        0 => Mishap::Hang,
        1..5 => Mishap::Die,
        5..7 => Mishap::DieAtOnce,
        7..10 => Mishap::Garbage,
        10..13 => Mishap::Stop,
        13..15 => Mishap::error("authentication_required", false),
        15..17 => Mishap::Error {
            code: "failed".into(),
            retryable: true,
            retry_after_ms: Some(1),
        },
        _ => Mishap::error("app_unavailable", true),
    };
    (
        command.to_owned(),
        Fault {
            after: random.usize(..40),
            then,
        },
    )
}

/// Flushes over and over, killing some flushes part of the way. Gives the number killed.
fn flush_and_kill(sandbox: &Sandbox, mut random: Rng, is_done: &AtomicBool) -> usize {
    let (mut killed, mut usual) = (0, Duration::from_millis(20));
    while !is_done.load(Ordering::Relaxed) {
        let mut command = sandbox.command(&["delta", "flush"]);
        let mut flush = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let started = Instant::now();
        let is_doomed = random.u8(..3) == 0;
        if is_doomed {
            // Measured against a whole flush, so the kills fall all over one on a machine of any speed.
            thread::sleep(usual.mul_f64(random.f64()));
            flush.kill().unwrap();
        }
        killed += usize::from(flush.wait().unwrap().code().is_none());
        if !is_doomed {
            usual = started.elapsed().min(Duration::from_secs(1));
        }
    }
    killed
}

#[test]
fn a_thousand_records_arrive_once_and_in_order_under_faults_and_kills() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut random, (sandbox, delta)) = (Rng::with_seed(seed), recording());
    sandbox.write("data/config.toml", "[delta]\ntimeout_seconds = 2\n");
    delta.edit(|world| {
        // The reading under which a renumbered record would be lost without a word.
        world.lenient_resends = true;
        for (command, count) in [
            ("org list", 2),
            ("thread create", 3),
            ("thread status", 5),
            ("thread append", 60),
        ] {
            world
                .faults
                .extend((0..count).map(|_| random_fault(&mut random, command)));
        }
    });
    let texts: Vec<String> = (0..RECORDS)
        .map(|number| format!("record {number}"))
        .collect();
    let is_done = AtomicBool::new(false);
    let killed: usize = thread::scope(|scope| {
        let (sandbox, is_done) = (&sandbox, &is_done);
        let flushers = [random.fork(), random.fork()]
            .map(|own| scope.spawn(|| flush_and_kill(sandbox, own, is_done)));
        let feeder = scope.spawn(|| {
            for chunk in texts.chunks(50) {
                let events: Vec<Value> = chunk.iter().map(|text| user(text)).collect();
                // The extension sends again what it saw no answer to.
                sandbox.pi("s1", &[&events[..], &events[45..]].concat());
            }
            let deadline = Instant::now() + Duration::from_secs(600);
            while sandbox.status()["queued"] != 0 && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(300));
            }
        });
        let fed = feeder.join();
        is_done.store(true, Ordering::Relaxed);
        fed.unwrap();
        flushers.map(|flusher| flusher.join().unwrap()).iter().sum()
    });
    let threads = delta.threads();
    assert_eq!(threads.len(), 1, "seed {seed}");
    assert_eq!(
        threads[0].lines(),
        texts
            .iter()
            .map(|text| format!("user: {text}"))
            .collect::<Vec<_>>(),
        "seed {seed}"
    );
    assert_eq!(
        threads[0].records.len(),
        RECORDS + 1,
        "seed {seed}: the title and the messages"
    );
    assert_eq!(sandbox.status()["queued"], 0);
    let offered: usize = delta
        .calls()
        .iter()
        .map(|call| call.stdin.lines().count())
        .sum();
    assert!(
        killed > 0 && offered > RECORDS + 1,
        "{killed} kills and {offered} records offered put it to no test"
    );
}
