#pragma once

// What an emulated kernel knows of the thread that is running it.
struct ThreadState {
  struct Coordinate {
    unsigned x;
  };

  Coordinate thread, block;
  unsigned char* shared_memory;
  void (*wait_for_block)();
  unsigned (*shuffle)(unsigned value, int distance);
};
