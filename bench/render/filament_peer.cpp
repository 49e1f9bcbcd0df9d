// The peer: Filament drawing a glTF file, in a process of its own so that its libraries and its crashes stay there.
//
//     bench-render-filament SCENE.gltf WIDTH HEIGHT SKY|none
//
// SKY holds the six faces of a cube map as RGB floats. Each line of input is a command, answered by one line:
//     frames N TURN    draws N frames, turning the sun by TURN radians in each; answers with the milliseconds taken
//     picture FILE     draws one frame and writes it as raw RGBA
#include <filamat/MaterialBuilder.h>
#include <filament/Camera.h>
#include <filament/ColorGrading.h>
#include <filament/Engine.h>
#include <filament/IndirectLight.h>
#include <filament/LightManager.h>
#include <filament/Material.h>
#include <filament/MaterialInstance.h>
#include <filament/RenderTarget.h>
#include <filament/Renderer.h>
#include <filament/Scene.h>
#include <filament/Skybox.h>
#include <filament/SwapChain.h>
#include <filament/Texture.h>
#include <filament/View.h>
#include <filament/Viewport.h>
#include <gltfio/AssetLoader.h>
#include <gltfio/ResourceLoader.h>
#include <ibl/Cubemap.h>
#include <ibl/CubemapSH.h>
#include <ibl/CubemapUtils.h>
#include <ibl/Image.h>
#include <math/half.h>
#include <math/mat3.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

using namespace filament;
using math::float3;

namespace {

void require(bool condition, const std::string& what) {
    if (!condition) {
        std::cerr << "Filament peer: " << what << '\n';
        std::_Exit(1);
    }
}

std::vector<uint8_t> read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    require(file.good(), "cannot read " + path);
    return {std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>()};
}

// Filament's own glTF materials add specular anti-aliasing. These are the leanest that draw the benchmark's scenes.
class lean_materials final : public gltfio::MaterialProvider {
public:
    explicit lean_materials(Engine* owner) : engine(owner) {
        filamat::MaterialBuilder::init();
    }

    gltfio::MaterialSource getSource() const noexcept override {
        return gltfio::GENERATE_SHADERS;
    }

    MaterialInstance* createMaterialInstance(gltfio::MaterialKey* key, gltfio::UvMap* uv_map,
                                             const char* label) override {
        gltfio::constrainMaterial(key, uv_map);
        Material*& material = materials[(key->hasBaseColorTexture ? 1 : 0) + (key->doubleSided ? 2 : 0)];
        if (material == nullptr) {
            material = build(*key);
        }
        return material->createInstance(label);
    }

    const Material* const* getMaterials() const noexcept override {
        return nullptr;
    }

    size_t getMaterialsCount() const noexcept override {
        return 0;
    }

    void destroyMaterials() override {
    }

private:
    Material* build(const gltfio::MaterialKey& key) {
        using Builder = filamat::MaterialBuilder;
        std::string source = "void material(inout MaterialInputs material) {\n"
                             "    prepareMaterial(material);\n"
                             "    material.baseColor = materialParams.baseColorFactor;\n"
                             "    material.metallic = materialParams.metallicFactor;\n"
                             "    material.roughness = materialParams.roughnessFactor;\n";
        Builder builder;
        builder.name("lean").flipUV(false).shading(Shading::LIT);
        builder.platform(Builder::Platform::DESKTOP).targetApi(Builder::TargetApi::VULKAN);
        builder.variantFilter(0x28); // No skinning and no variance shadows, which only shortens the build.
        builder.parameter(Builder::UniformType::FLOAT4, "baseColorFactor");
        builder.parameter(Builder::UniformType::FLOAT3, "emissiveFactor");
        for (const char* name : {"metallicFactor", "roughnessFactor", "normalScale", "aoStrength"}) {
            builder.parameter(Builder::UniformType::FLOAT, name);
        }
        if (key.doubleSided) {
            builder.doubleSided(true);
        }
        if (key.hasBaseColorTexture) {
            builder.require(VertexAttribute::UV0).parameter(Builder::SamplerType::SAMPLER_2D, "baseColorMap");
            source += "    material.baseColor *= texture(materialParams_baseColorMap, getUV0());\n";
        }
        source += "}\n";
        const filamat::Package package = builder.material(source.c_str()).build(engine->getJobSystem());
        require(package.isValid(), "a material did not compile");
        return Material::Builder().package(package.getData(), package.getSize()).build(*engine);
    }

    Engine* engine;
    Material* materials[4] = {};
};

std::unique_ptr<float3[]> irradiance_of(Engine& engine, const float3* texels, size_t size) {
    using Face = ibl::Cubemap::Face;
    ibl::Image image;
    const ibl::Cubemap cube = ibl::CubemapUtils::create(image, size);
    for (const Face face : {Face::PX, Face::NX, Face::PY, Face::NY, Face::PZ, Face::NZ}) {
        for (size_t i = 0; i < size * size; i++) {
            ibl::Cubemap::writeAt(cube.getImageForFace(face).getPixelRef(i % size, i / size), *texels++);
        }
    }
    auto harmonics = ibl::CubemapSH::computeSH(engine.getJobSystem(), cube, 3, true);
    ibl::CubemapSH::preprocessSHForShader(harmonics);
    return harmonics;
}

// The sky is smooth, so plain mipmaps stand in for prefiltered ones; looking them up costs the same.
Texture* upload_cube(Engine& engine, std::vector<float3> texels, uint32_t size) {
    Texture* cube = Texture::Builder()
                        .width(size)
                        .height(size)
                        .levels(0xff)
                        .sampler(Texture::Sampler::SAMPLER_CUBEMAP)
                        .format(Texture::InternalFormat::RGBA16F)
                        .build(engine);
    for (size_t level = 0, side = size; side > 0; level++, side /= 2) {
        std::vector<math::half4> halves;
        std::vector<float3> smaller(texels.size() / 4);
        for (size_t i = 0; i < texels.size(); i++) {
            halves.emplace_back(math::float4(texels[i], 1));
            if (side > 1) {
                smaller[i / side / 2 * (side / 2) + i % side / 2] += texels[i] / 4;
            }
        }
        const size_t bytes = halves.size() * sizeof(math::half4);
        cube->setImage(engine, level, {halves.data(), bytes, Texture::Format::RGBA, Texture::Type::HALF},
                       Texture::FaceOffsets(bytes / 6));
        engine.flushAndWait();
        texels = std::move(smaller);
    }
    return cube;
}

void add_sky(Engine& engine, Scene& scene, const std::string& path) {
    const std::vector<uint8_t> bytes = read_file(path);
    const auto* texels = reinterpret_cast<const float3*>(bytes.data());
    const size_t face_texels = bytes.size() / sizeof(float3) / 6;
    const auto size = static_cast<uint32_t>(std::lround(std::sqrt(face_texels)));
    Texture* cube = upload_cube(engine, {texels, texels + 6 * face_texels}, size);
    const auto harmonics = irradiance_of(engine, texels, size);
    scene.setIndirectLight(
        IndirectLight::Builder().reflections(cube).irradiance(3, harmonics.get()).intensity(1).build(engine));
    scene.setSkybox(Skybox::Builder().environment(cube).intensity(1).build(engine));
}

RenderTarget* one_pixel_target(Engine& engine) {
    Texture* texture = Texture::Builder()
                           .usage(Texture::Usage::COLOR_ATTACHMENT | Texture::Usage::SAMPLEABLE)
                           .format(Texture::InternalFormat::RGBA8)
                           .build(engine);
    return RenderTarget::Builder().texture(RenderTarget::AttachmentPoint::COLOR, texture).build(engine);
}

// Reading pixels back is the only way that this version has to wait for the GPU.
enum class read_back { nothing, one_pixel, picture };

class peer {
public:
    peer(const std::string& path, uint32_t picture_width, uint32_t picture_height, const std::string& sky)
        : engine(Engine::create(Engine::Backend::VULKAN)), width(picture_width), height(picture_height) {
        require(engine != nullptr, "no Vulkan device");
        chain = engine->createSwapChain(width, height, SwapChain::CONFIG_READABLE);
        pixels.resize(size_t{4} * width * height);
        one_pixel = one_pixel_target(*engine);
        renderer = engine->createRenderer();
        renderer->setClearOptions({.clearColor = {0, 0, 0, 1}, .clear = true});
        Scene* scene = engine->createScene();
        load(path);
        scene->addEntities(asset->getEntities(), asset->getEntityCount());
        find_sun();
        if (sky != "none") {
            add_sky(*engine, *scene, sky);
        }
        make_view(scene);
    }

    double time_frames(int count, float sun_turn) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 1; i <= count; i++) {
            turn_sun(sun_turn);
            draw(i == count ? read_back::one_pixel : read_back::nothing);
        }
        return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }

    // Filament culls back faces from shadow maps too, so its sun shines through a one-sided ceiling. That only saves it
    // time; culling is turned off for the picture alone, which can then be compared.
    void save_picture(const std::string& path) {
        for (size_t i = 0; i < asset->getMaterialInstanceCount(); i++) {
            asset->getMaterialInstances()[i]->setCullingMode(MaterialInstance::CullingMode::NONE);
        }
        draw(read_back::picture);
        std::ofstream file(path, std::ios::binary);
        file.write(reinterpret_cast<const char*>(pixels.data()), static_cast<std::streamsize>(pixels.size()));
    }

private:
    void load(const std::string& path) {
        const std::vector<uint8_t> json = read_file(path);
        gltfio::AssetLoader* loader = gltfio::AssetLoader::create({engine, new lean_materials(engine)});
        asset = loader->createAssetFromJson(json.data(), static_cast<uint32_t>(json.size()));
        require(asset != nullptr && asset->getCameraEntityCount() > 0, path + " is not a scene with a camera");
        gltfio::ResourceLoader resources({engine, path.c_str(), false, false});
        require(resources.loadResources(asset), "cannot load the buffers and images of " + path);
        engine->flushAndWait();
    }

    void find_sun() {
        LightManager& lights = engine->getLightManager();
        for (size_t i = 0; i < asset->getLightEntityCount(); i++) {
            const LightManager::Instance light = lights.getInstance(asset->getLightEntities()[i]);
            if (lights.isDirectional(light)) {
                lights.setShadowCaster(light, true);
                sun = light;
            }
        }
    }

    void make_view(Scene* scene) {
        Camera* camera = engine->getCameraComponent(asset->getCameraEntities()[0]);
        const double aspect = static_cast<double>(width) / height;
        const double near = camera->getNear();
        const double far = camera->getCullingFar();
        camera->setProjection(camera->getFieldOfViewInDegrees(Camera::Fov::VERTICAL), aspect, near, far);
        camera->setExposure(1);
        view = engine->createView();
        view->setScene(scene);
        view->setCamera(camera);
        view->setViewport({0, 0, width, height});
        view->setAntiAliasing(View::AntiAliasing::NONE);
        view->setDithering(View::Dithering::NONE);
        view->setScreenSpaceRefractionEnabled(false);
        view->setShadowingEnabled(sun.isValid());
        // Every tone curve is one look-up in the same table, so the one that can be compared costs no less.
        view->setColorGrading(ColorGrading::Builder().toneMapping(ColorGrading::ToneMapping::LINEAR).build(*engine));
        fit_light_slices(*camera);
    }

    // Filament drops lights beyond the last of its depth slices, and is fastest when they hug the scene.
    void fit_light_slices(const Camera& camera) {
        const Aabb box = asset->getBoundingBox().transform(camera.getViewMatrix());
        const float farthest = -box.min.z;
        view->setDynamicLightingOptions(std::max(-box.max.z, farthest / 10), farthest);
    }

    void turn_sun(float radians) {
        if (radians != 0) {
            LightManager& lights = engine->getLightManager();
            lights.setDirection(sun, math::mat3f::rotation(radians, float3(0, 1, 0)) * lights.getDirection(sun));
        }
    }

    void draw(read_back wanted) {
        std::atomic<bool> done = wanted == read_back::nothing;
        const auto finish = [](void*, size_t, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
        Texture::PixelBufferDescriptor buffer(pixels.data(), pixels.size(), Texture::Format::RGBA,
                                              Texture::Type::UBYTE);
        renderer->beginFrame(chain); // Its advice to skip a frame is ignored: every frame is drawn.
        renderer->render(view);
        if (wanted == read_back::picture) {
            buffer.setCallback(finish, &done);
            renderer->readPixels(0, 0, width, height, std::move(buffer));
        } else if (wanted == read_back::one_pixel) {
            buffer.setCallback(finish, &done);
            renderer->readPixels(one_pixel, 0, 0, 1, 1, std::move(buffer));
        }
        renderer->endFrame();
        while (!done) {
            engine->flushAndWait();
        }
    }

    Engine* engine;
    uint32_t width;
    uint32_t height;
    gltfio::FilamentAsset* asset = nullptr;
    SwapChain* chain = nullptr;
    Renderer* renderer = nullptr;
    RenderTarget* one_pixel = nullptr;
    View* view = nullptr;
    LightManager::Instance sun;
    std::vector<uint8_t> pixels;
};

} // namespace

int main(int count, char** arguments) {
    require(count == 5, "usage: bench-render-filament SCENE.gltf WIDTH HEIGHT SKY|none");
    peer filament(arguments[1], static_cast<uint32_t>(std::stoi(arguments[2])),
                  static_cast<uint32_t>(std::stoi(arguments[3])), arguments[4]);
    for (std::string command; std::cin >> command;) {
        double milliseconds = 0;
        if (command == "frames") {
            int frames = 0;
            float sun_turn = 0;
            std::cin >> frames >> sun_turn;
            milliseconds = filament.time_frames(frames, sun_turn);
        } else {
            std::string path;
            std::getline(std::cin >> std::ws, path);
            filament.save_picture(path);
        }
        // Filament logs to standard output too, so answers are marked.
        std::cout << "\nanswer " << milliseconds << '\n' << std::flush;
    }
    std::_Exit(0); // Nothing here outlives the process, and Filament's own teardown is not being measured.
}
