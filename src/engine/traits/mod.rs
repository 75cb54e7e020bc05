//! The built-in traits of entities, one to a file. They use only what a game's own traits can.

mod air_jump;
mod block;
mod bonus_block;
mod breaker;
mod chase;
mod chest;
mod click_walk;
mod climb;
mod conveyor;
mod crumble;
mod dash;
mod drop_through;
mod enemy;
mod face;
mod float;
mod follow_path;
mod gate;
mod go;
mod gun;
mod harmful;
mod health;
mod jump;
mod lock;
mod melee;
mod patrol;
mod pickup;
mod plate;
mod player;
mod projectile;
mod roam;
mod shell;
mod solidity;
mod spring;
mod steer;
mod stompable;
mod stomper;
mod switch;
mod talk;
mod timed_block;
mod walk;
mod wall_jump;
mod wall_slide;

use super::zones::reset;

super::registry::built_in! {
    add:
    player::Player,
    enemy::Enemy,
    health::Health,
    harmful::Harmful,
    pickup::Pickup,
    float::Float,
    block::Block,
    go::Go,
    jump::Jump,
    climb::Climb,
    air_jump::AirJump,
    dash::Dash,
    wall_slide::WallSlide,
    wall_jump::WallJump,
    drop_through::DropThrough,
    walk::Walk,
    stomper::Stomper,
    stompable::Stompable,
    shell::Shell,
    breaker::Breaker,
    bonus_block::BonusBlock,
    spring::Spring,
    lock::Lock,
    switch::Switch,
    plate::Plate,
    gate::Gate,
    crumble::Crumble,
    timed_block::TimedBlock,
    conveyor::Conveyor,
    gun::Gun,
    face::Face,
    projectile::Projectile,
    follow_path::FollowPath,
    steer::Steer,
    click_walk::ClickWalk,
    melee::Melee,
    roam::Roam,
    chase::Chase,
    patrol::Patrol,
    talk::Talk,
    chest::Chest,
    reset::Reset,
}
