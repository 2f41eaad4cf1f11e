//! Whatever the input, the macro does not panic, and each error points into that input.
//!
//! `CHANCERY_MUTANTS` sets how many mutants are tried.

use std::{env, panic};

use fastrand::Rng;
use proc_macro2::TokenStream;

use super::{ALL_FEATURES, evaluated, input};
use crate::expand;

const DEFAULT_MUTANTS: usize = 20_000;

/// Valid graphs, with a space wherever a mutation may cut.
const SEEDS: &[&str] = &[
    "on_event : record ; on_fatal : reboot ; node A = Terminate , deps : [ B ] , task : a ;
     node B = Pause , spawn : b ( 1 , x ) , disabled ; profile NIGHT = [ A , B , ] ;",
    "node A = OnDemand , task : m :: < u8 > , provides : [ S ] , watchdog : 3s , linger : T ,
         restart : on_failure , backoff : 1s .. 5min , max_restarts : 3 , optional ;
     node B = Terminate , task : b , resources : [ S : local shared Stack < 'static > ] , cancel ;",
    "executor E ; node A = Terminate , after : [ P ] , spawn : | s | go ( s ) , reports_ready ;
     pool P = [ Terminate , OnDemand ] , executor : E , task : w , resources : [ R : consume u8 ] ,
         policy : Eager :: new ( 4 ) , min : 1 , max : 2 , slot_timeout : 250ms ;",
    "# [ cfg ( off ) ] node A = Pause , deps : [ B ] ; # [ cfg ( on ) ] node B = Terminate ;
     node C = Terminate , deps : [ A , # [ cfg ( off ) ] B ] , task : c , pool_size : 2 , kill ,
         resources : [ # [ cfg ( on ) ] R : u8 ] , start_timeout : 20s , ack_timeout : 100 ;",
    "#[doc=\"text\"] node A = Terminate , task : a , resources : [ S : shared u8 ] ;
     pool P = [ Pause ] , deps : [ A ] , task : w , resources : [ S : shared u8 ] ,
         policy : Eager = EAGER , min : N , max : 1 ; node B = Pause , deps : [ P , A ] ;",
];

/// Replacements that no seed contains.
const ODDITIES: &str = "0 256 1.5s 999999999999999999999h -1 \"text\" 'c' 'a r#fn _ Self crate pub \
                        GRAPH P_MAX é É ! & * $ ? ..= => () [] {} #[cfg] #[cfg(off)] #![doc]";

fn mutate<'a>(words: &mut Vec<&'a str>, replacements: &[&'a str], random: &mut Rng) {
    let at = random.usize(..words.len());
    let other = random.usize(..words.len());
    match random.u8(..6) {
        0 => _ = words.remove(at),
        1 => words.insert(at, words[at]),
        2 => words.swap(at, other),
        3 => words[at] = replacements[random.usize(..replacements.len())],
        4 => words.truncate(at + 1),
        // Most edits break the syntax. A name for a name gets through to the checks.
        _ => {
            let names: Vec<usize> = (0..words.len())
                .filter(|index| matches!(words[*index].as_bytes(), [b'A'..=b'Z']))
                .collect();
            if let (Some(to), Some(from)) = (random.choice(&names), random.choice(&names)) {
                words[*to] = words[*from];
            }
        }
    }
    if words.is_empty() {
        words.push(";");
    }
}

fn expand_fully(graph: &str) -> syn::Result<TokenStream> {
    let output = expand::graph(input(ALL_FEATURES, graph))?;
    if syn::parse2::<syn::ItemEnum>(output.clone()).is_ok() {
        expand::graph_with_cfg(evaluated(output))
    } else {
        Ok(output)
    }
}

#[test]
fn no_mutant_panics_or_is_blamed_on_a_token_outside_it() {
    let count: usize = env::var("CHANCERY_MUTANTS").map_or(DEFAULT_MUTANTS, |count| {
        count.parse().expect("CHANCERY_MUTANTS is a number")
    });
    for seed in SEEDS {
        expand_fully(seed).unwrap_or_else(|error| panic!("refused `{seed}`: {error}"));
    }
    let replacements: Vec<&str> = (SEEDS.iter().chain([&ODDITIES]))
        .flat_map(|text| text.split_whitespace())
        .collect();

    let mut random = Rng::with_seed(3);
    let (mut accepted, mut refused) = (0, 0);
    while accepted + refused < count {
        let seed = SEEDS[random.usize(..SEEDS.len())];
        let mut words: Vec<&str> = seed.split_whitespace().collect();
        for _ in 0..random.usize(1..=3) {
            mutate(&mut words, &replacements, &mut random);
        }
        let mutant = words.join(" ");
        // Rustc refuses unbalanced brackets before any macro sees them.
        if mutant.parse::<TokenStream>().is_err() {
            continue;
        }

        match panic::catch_unwind(|| expand_fully(&mutant)) {
            Err(_) => panic!("panicked on `{mutant}`"),
            Ok(Ok(_)) => accepted += 1,
            Ok(Err(errors)) => {
                refused += 1;
                for error in errors {
                    let lines = (error.span().start().line, error.span().end().line);
                    assert_eq!(lines, (2, 2), "`{error}` is outside `{mutant}`");
                }
            }
        }
        // Otherwise the text of every mutant is kept, until 32-bit positions run out.
        proc_macro2::extra::invalidate_current_thread_spans();
    }
    assert!(
        accepted > count / 50 && refused > count / 50,
        "the mutants are lopsided: {accepted} accepted, {refused} refused"
    );
}
