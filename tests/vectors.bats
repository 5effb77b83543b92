#!/usr/bin/env bats
load support/common

@test "each vector path of this machine finds what a loop over the bytes finds" {
	vectors
}

@test "JSON gives the same events and messages on each path, and in jobs, as through jsmn" {
	json_planned
}
