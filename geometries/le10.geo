// NAFEMS LE10: a quarter of a thick plate between two ellipses, in metres.
SetFactory("OpenCASCADE");

Disk(1) = {0, 0, -0.3, 3.25, 2.75};
Disk(2) = {0, 0, -0.3, 2, 1};
Rectangle(3) = {0, 0, -0.3, 4, 4};
BooleanDifference(4) = { Surface{1}; Delete; }{ Surface{2}; Delete; };
BooleanIntersection(5) = { Surface{4}; Delete; }{ Surface{3}; Delete; };
Extrude {0, 0, 0.6} { Surface{5}; }

// The outer face is split along its mid-line.
e = 1e-3;
Ellipse(100) = {0, 0, 0, 3.25, 2.75, 0, Pi / 2};
BooleanFragments{ Volume{1}; Delete; }{ Curve{100}; Delete; }

top() = Surface In BoundingBox{-9, -9, 0.3 - e, 9, 9, 0.3 + e};
outer() = Surface In BoundingBox{-9, -9, -e, 9, 9, 1};
outer() += Surface In BoundingBox{-9, -9, -1, 9, 9, e};
outer() -= top();
outer() -= Surface In BoundingBox{-9, -9, -0.3 - e, 9, 9, -0.3 + e};

Physical Surface("top") = top();
Physical Surface("outer") = outer();
Physical Surface("x = 0") = Surface In BoundingBox{-e, -9, -1, e, 9, 1};
Physical Surface("y = 0") = Surface In BoundingBox{-9, -e, -1, 9, e, 1};
Physical Curve("mid-line") = Curve In BoundingBox{-9, -9, -e, 9, 9, e};
