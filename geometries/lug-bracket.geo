// The design space of a lug bracket, in millimetres: a block on four bolts, with a pin through two lugs.
SetFactory("OpenCASCADE");
base = 18;

Box(1) = {-70, -40, 0, 140, 80, 70};
// The slot between the lugs, the pin's bore, and room for the bolts' heads and a spanner.
Box(2) = {-70, -12, 32, 140, 24, 38};
Cylinder(3) = {10, -40, 52, 0, 80, 0, 8};
Box(4) = {-70, -40, base, 34, 80, 70};
Box(5) = {36, -40, base, 34, 80, 70};
cuts() = {2:5};
For i In {0:1}
  For j In {0:1}
    cuts() += newv;
    Cylinder(newv) = {-57 + 114 * i, -26 + 52 * j, 0, 0, 0, base, 5};
  EndFor
EndFor
BooleanDifference(100) = { Volume{1}; Delete; }{ Volume{cuts()}; Delete; };

e = 0.1;
bolts() = {};
For i In {0:1}
  For j In {0:1}
    x = -57 + 114 * i;
    y = -26 + 52 * j;
    bolts() += Surface In BoundingBox{x - 6, y - 6, -e, x + 6, y + 6, base + e};
  EndFor
EndFor
Physical Surface("bolts") = bolts();
Physical Surface("pin") = Surface In BoundingBox{1, -40 - e, 43, 19, 40 + e, 61};
Physical Volume("body") = {100};
