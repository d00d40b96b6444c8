// A cantilever, in mm: 240 x 100, with a round-bottomed notch in its top edge for a pipe to pass.
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 240, 100};
Rectangle(2) = {78, 72, 0, 24, 40};
Disk(3) = {90, 72, 0, 12};
BooleanDifference(4) = { Surface{1}; Delete; }{ Surface{2, 3}; Delete; };

Physical Curve("wall") = Curve In BoundingBox{-1, -1, -1, 1, 101, 1};
Physical Surface("body") = {4};
