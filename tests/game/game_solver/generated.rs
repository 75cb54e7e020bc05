//! Small generated games of each preset. The benchmark has large ones.

use playtile::playtest::check::ProblemCode;
use playtile::playtest::whole_game::Verdict;

use super::game_generator::{GeneratedGame, PlantedSoftlock};
use super::{check_directory, list_messages, solve_directory};

#[test]
fn generated_games_are_won_and_have_no_problems() {
    for seed in 0..3 {
        let directory = tempfile::tempdir().unwrap();
        GeneratedGame::new(seed, 7, None).save_project(directory.path());
        assert_eq!(solve_directory(directory.path()).verdict, Verdict::Won, "seed {seed}");
        assert_eq!(list_messages(&check_directory(directory.path())), "", "seed {seed}");
    }
}

#[test]
fn each_planted_softlock_is_found_and_proved() {
    for (seed, softlock) in (3..).zip(PlantedSoftlock::ALL) {
        let directory = tempfile::tempdir().unwrap();
        let game = GeneratedGame::new(seed, 5, Some(softlock));
        game.save_project(directory.path());
        let problems = check_directory(directory.path());
        let [game_problem] = &problems[..] else { panic!("seed {seed}: {}", list_messages(&problems)) };
        assert!(
            game_problem.problem.has_code(ProblemCode::Softlock) && game_problem.is_proved,
            "seed {seed}: {game_problem:?}"
        );
        assert!(game_problem.position.map_path.ends_with(game.softlock_map_name.unwrap()), "seed {seed}");
    }
}
